"""Pause, resume, finish, cancel, more budget and another round."""

import time

from bot.runs import voting
from bot.runs.jury import Jury, new_id
from bot.runs.succession import replace_retired_model
from bot.runs.wording import cap_text
from core.errors import InputError
from core.search.budget import round_cost
from core.spend import NO_LIMIT, Spend
from storage.tables import Ask, Run
from storage.values import Details, Outcome

BY_REQUEST = "Someone paused it."


def halt(jury: Jury, run: Run, reason: str) -> None:
    """While editing: pause, and stop the run's spending at once."""
    run.paused, run.resume_at = reason, None
    jury.runs.hand_to(run, "")


def pause(jury: Jury, run_id: str) -> None:
    with jury.runs.editing(run_id) as run:
        halt(jury, _unfinished(run), BY_REQUEST)


def resume(jury: Jury, run_id: str) -> None:
    with jury.runs.editing(run_id) as run:
        _resume(jury, run)


def finish(jury: Jury, run_id: str) -> None:
    """Go to the test with the champion. The votes that are in decide an open card."""
    with jury.runs.editing(run_id) as run:
        if poll := _unfinished(run).open_card:
            voting.close(run, poll)
        run.finishing = True
        _resume(jury, run)
        if not run.progress.testing:
            jury.runs.hand_to(run, "")


def cancel(jury: Jury, run_id: str) -> None:
    with jury.runs.editing(run_id) as run:
        if _unfinished(run).result:
            raise InputError("This run already has a result, which cancelling would lose. Finish it instead.")
        if poll := run.open_card:
            poll.closed_at = time.time()
        run.state, run.paused, run.resume_at = "cancelled", None, None
        jury.runs.hand_to(run, "")


def add_budget(jury: Jury, run_id: str, usd: float = 0, calls: int = 0, *, asker: str = "", id: str = "") -> None:
    """Giving the same `id` twice adds it once."""
    with jury.runs.editing(run_id) as run:
        if any(ask.id == id for ask in run.asks):
            return
        cap, spent = run.account.cap, run.account.spent
        if not (usd or calls):
            raise InputError("Say how much to add.")
        if usd and not (run.setup.priced or spent.usd):
            raise InputError("This run's prices are unknown, so add calls instead of USD.")
        # Where tokens are capped, a call is worth a few times what calls have taken, since it must fit at its worst.
        tokens = calls * max(4 * spent.tokens // max(spent.calls, 1), 1000) if cap.tokens < NO_LIMIT else 0
        run.account.cap = cap + Spend(calls if cap.calls < NO_LIMIT else 0, tokens, usd)
        told = Outcome(text=f"The budget is now {cap_text(run.account.cap, run.setup.priced)}.")
        run.asks.append(
            Ask(id=id or new_id(), kind="budget", asker=asker or run.owner, details=Details(), outcome=told)
        )
        _resume(jury, run)


def another_round(jury: Jury, run_id: str) -> None:
    lab = jury.lab(jury.runs.get(run_id))
    needed, left = round_cost(lab), lab.caller.ledger.left()
    with jury.runs.editing(run_id) as run:
        if run.state != "finished":
            raise InputError("Only a finished run can have another round.")
        if not needed.fits(left):
            raise InputError(f"Another round needs {(needed - left).beyond(Spend())} more. Add budget first.")
        run.state = "searching"


def _resume(jury: Jury, run: Run) -> None:
    replace_retired_model(jury, run)
    if run.paused and (poll := run.open_card):
        voting.set_deadline(jury, run, poll)
    run.paused, run.resume_at = None, None


def _unfinished(run: Run) -> Run:
    if run.is_over:
        raise InputError(f"Run {run.id} is already {run.state}.")
    return run
