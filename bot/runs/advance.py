"""The one thing that a worker does: whatever is due for a run. It can be cut short and begun again at any point."""

import time
from datetime import UTC, datetime, timedelta

from bot.runs import asks, voting
from bot.runs.controls import halt
from bot.runs.jury import Jury, new_id
from core.errors import DayCapError, OutageError, StoppedError, StorageError, explain
from core.search.card import Card
from core.search.lab import Lab
from core.search.result import Result, final_test
from core.search.state import Search
from core.search.steering import conclude, reopen
from core.search.step import step
from storage.tables import Run
from storage.values import Progress

OUTAGE_SECONDS = 300


def is_due(run: Run) -> bool:
    working = run.state == "searching" or any(ask.outcome is None for ask in run.asks)
    return working and run.paused is None and run.state != "cancelled"


def advance(jury: Jury, run_id: str) -> None:
    """Work until the run needs people, or to the end of the round, so that a long run lets others have a turn."""
    holder = f"{jury.worker}/{new_id()}"
    with jury.runs.editing(run_id) as run:
        if not is_due(run):
            return
        jury.runs.hand_to(run, holder)
    first_round = run.progress.round
    try:
        while is_due(run) and run.progress.round == first_round:
            run = _work(jury, run, holder)
    except StoppedError, StorageError:
        raise
    except Exception as error:
        with jury.runs.editing(run_id, holder) as run:
            _pause_for(jury, run, error)


def _work(jury: Jury, run: Run, holder: str) -> Run:
    lab = jury.lab(run, holder)
    search = lab.search
    search.taste.notes += [reason for reason in voting.reasons(run) if reason not in search.taste.notes]
    if search.phase != "start" and (ask := next((ask for ask in run.asks if ask.outcome is None), None)):
        outcome, file = asks.answer(jury, run, lab, ask, holder)
        with jury.runs.editing(run.id, holder) as run:
            answered = next(stored for stored in run.asks if stored.id == ask.id)
            answered.outcome, answered.file = outcome, file
            _keep(jury, run, search)
        return run
    made = _next_stage(jury, run, lab)
    with jury.runs.editing(run.id, holder) as run:
        if isinstance(made, Card):
            voting.open_card(jury, run, made, search.promotes)
        elif made:
            run.state, run.result, run.finishing, run.tests = "finished", made, False, run.tests + 1
        _keep(jury, run, search)
    return run


def _next_stage(jury: Jury, run: Run, lab: Lab) -> Card | Result | None:
    search = lab.search
    if search.phase == "vote":
        if run.finishing:
            search.last_round = search.round
        conclude(lab, run.cards[-1].choice)
        if run.finishing:
            search.end("asked")
    elif search.phase == "test":
        return final_test(lab, second_look=jury.runs.were_tested(run.workspace, lab.test))
    elif run.finishing and search.phase != "start":
        search.end("asked")
    elif search.phase == "done":
        reopen(lab)
    else:
        return step(lab)
    return None


def _keep(jury: Jury, run: Run, search: Search) -> None:
    jury.runs.keep_search(run, search)
    if search.phase == "vote":
        run.cards[-1].promotes = search.promotes
    run.progress = Progress(
        round=search.round,
        last_round=search.last_round,
        testing=search.phase == "test",
        prompts=len(search.tree.nodes) - 1,
        seed_score=search.tree[0].score,
        score=search.champion.score,
    )


def _pause_for(jury: Jury, run: Run, error: Exception) -> None:
    halt(jury, run, explain(error))
    if isinstance(error, OutageError):
        run.resume_at = time.time() + OUTAGE_SECONDS
    elif isinstance(error, DayCapError):
        run.resume_at = (datetime.now(UTC) + timedelta(days=1)).replace(hour=0, minute=0, second=1).timestamp()
