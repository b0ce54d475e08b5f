"""What every process does by the clock. Due times live in the tables, so any number of processes may do it."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial

from apscheduler.schedulers.background import BackgroundScheduler

from bot.jobs.worker import BEAT_SECONDS, Worker
from bot.runs import controls, voting
from bot.runs.jury import Jury
from core.errors import InputError

log = logging.getLogger(__name__)
DAY = 24 * 3600

logging.getLogger("apscheduler").setLevel(logging.ERROR)  # A skipped tick is no news.


@contextmanager
def working(jury: Jury, publish: Callable[[], None] | None = None) -> Iterator[Worker]:
    worker = Worker(jury)
    chores: list[tuple[float, Callable[[], None]]] = [
        (BEAT_SECONDS, worker.beat),
        (0.5, worker.sweep),
        (1, lambda: keep_time(jury, time.time())),
        (30, jury.agenda.refresh_searching),  # All runs share Slack's 50 edits a minute.
        (600, lambda: tidy(jury, time.time())),
        (600, lambda: worker.forget(time.time() - DAY)),
        *([(0.5, publish)] if publish else []),
    ]
    scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
    for seconds, chore in chores:
        scheduler.add_job(partial(_attempt, chore), "interval", seconds=seconds, next_run_time=datetime.now(UTC))
    scheduler.start()
    try:
        yield worker
    finally:
        worker.drain()  # The heart beats on meanwhile, so that nobody buys the same replies.
        scheduler.shutdown()
        worker.close()


def keep_time(jury: Jury, now: float) -> None:
    """Deadlines, reminders, and pauses that end by themselves."""
    _for_each(jury.agenda.due_cards(now), lambda id: voting.keep_time(jury, id, now))
    _for_each(jury.agenda.due_to_resume(now), lambda id: controls.resume(jury, id))


def tidy(jury: Jury, now: float) -> None:
    """Delete runs that are past the retention period, and forms that nobody finished."""
    if days := jury.settings.retention_days:
        _for_each(jury.agenda.expired_runs(now - days * DAY), jury.runs.delete)
    _for_each(jury.agenda.abandoned_forms(now - DAY), jury.runs.delete)


def _for_each(ids: Iterable[str], act: Callable[[str], None]) -> None:
    for id in ids:
        _attempt(partial(act, id))


def _attempt(chore: Callable[[], None]) -> None:
    try:
        with suppress(InputError):  # Its run was deleted meanwhile.
            chore()
    except Exception:
        log.exception("A chore failed, and will be tried again")
