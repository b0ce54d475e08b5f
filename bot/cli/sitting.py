"""One person's sitting at the terminal. It does a worker's job itself, so no job engine is needed."""

import os
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from bot.cli.progress import progress
from bot.cli.screen import Screen, figures
from bot.endpoints import models_for, warm_up
from bot.program import PROGRAM
from bot.runs import asks
from bot.runs.advance import advance, is_due
from bot.runs.jury import Jury
from bot.settings import load_settings
from core.errors import InputError, JuryError, StoppedError
from storage.tables import Run
from storage.values import AskKind, Details, Outcome

WORKSPACE, PERSON = "terminal", asks.TERMINAL
INTERRUPTED = 130  # The exit status that shells give Ctrl-C.
_DOING = {
    "edit": "Scoring your edit",
    "try": "Asking both prompts",
    "audit": "Checking the labels",
    "apply": "Labelling",
    "retest": "Testing",
    "other model": "Testing",
}


@dataclass(frozen=True)
class Sitting:
    jury: Jury
    screen: Screen

    def find(self, id: str | None, *, finished: bool = False) -> Run:
        """With no id, the terminal's newest unfinished run, or else its newest result."""
        if id:
            return self.jury.runs.get(id)
        for states in (["searching", "waiting"], ["finished"])[finished:]:
            if runs := self.jury.runs.newest(1, states=states, workspace=WORKSPACE):
                return runs[0]
        raise InputError(
            f"There is no such run here. Go to the folder where it was started, or start one with {PROGRAM} optimize."
        )

    def warm_up(self, run: Run, model: str = "") -> None:
        warm_up(models_for(self.jury.settings, model or run.setup.task_model))

    def advance(self, run: Run) -> None:
        """In another thread, as a thread that waits for replies may not wake for Ctrl-C."""
        worker = ThreadPoolExecutor(1)
        work = worker.submit(advance, self.jury, run.id)
        worker.shutdown(wait=False)
        while wait([work], timeout=0.1).not_done:
            pass
        work.result()

    def ask(
        self, run: Run, kind: AskKind, details: Details, file: bytes | None = None, calls: int | None = None
    ) -> tuple[str, Outcome]:
        """Submit an ask and work until it is answered. Gives its id and its outcome."""
        id = asks.submit(self.jury, run.id, PERSON, kind, details, file)
        try:
            if kind not in _DOING:
                return id, self._outcome(run, id)
            self.warm_up(run, details.text if kind == "other model" else "")
            with progress(self.jury, run.id, _DOING[kind], calls):
                return id, self._outcome(run, id)
        finally:
            if kind in asks.ON_THE_RESULT:
                self.drop_abandoned(run, id)

    def reuse(
        self, run: Run, kind: AskKind, details: Details, file: bytes | None = None, calls: int | None = None
    ) -> tuple[str, Outcome]:
        """An ask on a result, whose failure is the command's."""
        self.drop_abandoned(run)
        id, outcome = self.ask(run, kind, details, file, calls)
        if not (outcome.file_name or outcome.figures):
            raise JuryError(outcome.text)
        self.screen.show(outcome.text)
        if outcome.figures:
            self.screen.show(figures(outcome.figures))
        return id, outcome

    def drop_abandoned(self, run: Run, id: str | None = None) -> None:
        """A use of the result that was cut short must not spend during a later command."""
        with self.jury.runs.editing(run.id) as run:
            uses = [ask for ask in run.asks if ask.asker == PERSON and ask.kind in asks.ON_THE_RESULT]
            for ask in uses:
                if ask.outcome is None and id in (None, ask.id):
                    run.asks.remove(ask)
                    run.paused = None if run.is_over else run.paused

    def _outcome(self, run: Run, id: str) -> Outcome:
        taken_over = False
        while True:
            run = self.jury.runs.get(run.id)
            ask = next((ask for ask in run.asks if ask.id == id), None)
            if ask and ask.outcome:
                return ask.outcome
            if not (ask and is_due(run)):
                raise JuryError(run.paused or "The run was stopped from elsewhere.")
            if taken_over:  # Slack's workers answer the asks of their runs too.
                time.sleep(0.5)
                continue
            with suppress(StoppedError):
                taken_over = True
                self.advance(run)
                taken_over = False


@contextmanager
def opened(*, json: bool = False, asks: bool = False, model: str | None = None) -> Iterator[Sitting]:
    """Whoever has the terminal has the keys, so a `model` that they name is on offer."""
    settings = load_settings()
    if model:
        settings = settings.model_copy(update={"other_models": [*settings.other_models, model]})
    jury = Jury(settings)
    try:
        yield Sitting(jury, Screen(json=json, asks=asks))
    except KeyboardInterrupt:
        print("\nStopping once the replies that are paid for are stored. Ctrl-C again drops them.", file=sys.stderr)
        sys.exit(INTERRUPTED)
    finally:
        try:
            jury.close()
        except KeyboardInterrupt:
            os._exit(INTERRUPTED)  # A usual exit would wait for the calls' threads.
