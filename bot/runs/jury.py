"""What one process needs in order to work on runs."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from threading import Event

from bot.endpoints import is_embedded, is_free, is_priced, models_for
from bot.jobs.turns import TakingTurns
from bot.settings import Settings
from core.models.caller import Caller
from core.search.lab import Lab, Models
from core.spend import NO_LIMIT, Spend
from core.split import Split
from storage.agenda import Agenda
from storage.database import Database
from storage.ledger import StoredLedger
from storage.runs import Runs
from storage.tables import Run

EMBEDDED_IN_FLIGHT = 2  # It answers one at a time, so more would only make a stop slow.


def new_id() -> str:
    return secrets.token_hex(5)


class Jury:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = Database(settings.database_url)
        self.runs, self.agenda = Runs(self.database), Agenda(self.database)
        self.worker = new_id()
        self.on_reply: Callable[[], None] = lambda: None
        in_flight = EMBEDDED_IN_FLIGHT if is_embedded(models_for(settings)) else settings.calls_in_flight
        self.calls = TakingTurns(in_flight, "call")
        self.closing = Event()

    def budget(self, models: Models, usd: float | None = None, calls: int | None = None) -> Spend:
        """Where a price is unknown, dollars cannot cap the spend, so tokens do."""
        tokens = NO_LIMIT if is_priced(models) else self.settings.run_tokens
        usd = 0 if calls and is_free(models) else usd
        return Spend(NO_LIMIT if calls is None else calls, tokens, self.settings.run_usd if usd is None else usd)

    def caller(self, models: Models, workspace: str, account: str, run_id: str, holder: str = "") -> Caller:
        day_cap = Spend(NO_LIMIT, NO_LIMIT if is_priced(models) else self.settings.day_tokens, self.settings.day_usd)
        ledger = StoredLedger(self.database, account, run_id, holder, day_cap)
        return Caller(ledger, self.calls, workspace, on_reply=self.on_reply, closing=self.closing)

    def lab(self, run: Run, holder: str = "") -> Lab:
        models = models_for(self.settings, run.setup.task_model)
        caller = self.caller(models, run.workspace, run.id, run.id, holder)
        return Lab(run.setup.task, run.setup.plan, self.split(run), models, caller, self.runs.search(run.id))

    def split(self, run: Run) -> Split:
        """The run's rows, with the corrections that reviewers have made."""
        split = self.runs.split(run.id)
        corrected = {row: label for ask in run.asks if ask.outcome for row, label in ask.details.labels.items()}
        labels = ((row, corrected.get(row.number, row.label)) for row in split.train)
        return replace(split, train=[row._replace(label=label) for row, label in labels if label is not None])

    def close(self) -> None:
        """Stop spending, and wait for the replies that are already paid for."""
        self.closing.set()
        try:
            self.agenda.stop_spending(self.worker)
        finally:
            self.calls.shutdown()
            self.database.engine.dispose()
