"""The progress bar, on standard error. Where that is a log, it writes a line now and then instead."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from bot.runs import wording
from bot.runs.jury import Jury
from core.text import counted, dollars

BAR_SECONDS, LOG_SECONDS = 0.3, 30
NEARLY = 0.98  # The number of calls is an estimate, so the bar never claims to be full.


@contextmanager
def progress(jury: Jury, run_id: str, doing: str = "", likely_calls: int | None = None) -> Iterator[None]:
    """Counts replies against `likely_calls`, beside the run's state and spend or what it is `doing` aside."""
    console = Console(stderr=True)
    text, spend = (TextColumn(field, markup=False) for field in ("{task.description}", "{task.fields[spend]}"))
    columns = (SpinnerColumn(), text, BarColumn(bar_width=16), spend, TimeElapsedColumn())
    bar = Progress(*columns, console=console, transient=True, refresh_per_second=4, disable=not console.is_interactive)
    task, replies, next_at = bar.add_task("", total=likely_calls, spend=""), count(), 0.0

    def update() -> None:
        nonlocal next_at
        calls = next(replies)
        if time.monotonic() < next_at:
            return
        next_at = time.monotonic() + (LOG_SECONDS if bar.disable else BAR_SECONDS)
        state, spend = doing, counted(calls, "call")
        if not doing:
            run = jury.runs.get(run_id)
            state, spent = wording.state_text(run), run.account.spent
            spend = counted(spent.calls, "call") + (f", {dollars(spent.usd)}" if spent.usd else "")
        bar.update(task, description=state, spend=spend, completed=min(calls, NEARLY * (likely_calls or 0)))
        if bar.disable:
            console.out(f"{state} ({spend})", highlight=False)

    update()
    quiet, jury.on_reply = jury.on_reply, update
    try:
        with bar:
            yield
    finally:
        jury.on_reply = quiet
