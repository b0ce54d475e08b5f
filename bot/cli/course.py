"""Takes a run from wherever it stands to its result."""

import shlex
import sys
from pathlib import Path

from bot.cli import handover
from bot.cli.progress import progress
from bot.cli.review import Review
from bot.cli.screen import facts, print_json
from bot.cli.sitting import Sitting
from bot.program import PROGRAM
from bot.runs import controls, wording
from bot.runs.advance import is_due
from core.errors import InputError, JuryError
from core.search.budget import round_cost
from core.spend import NO_LIMIT
from storage.tables import Run


def see_through(here: Sitting, run_id: str, out: Path | None) -> None:
    run = here.find(run_id)
    command = f"{PROGRAM} resume {run.id}" + (f" --out {shlex.quote(str(out))}" if out else "")
    if run.state == "cancelled":
        raise InputError(f"Run {run.id} was cancelled. Start a new one: the replies that it bought are used again.")
    if not (run.is_over or run.channel):
        here.drop_abandoned(run)
        here.screen.show(f"Run {run.id}, on {run.setup.file_name}. Ctrl-C stops it and loses nothing.")
    try:
        while (run := _carry_on(here, run.id)).state == "finished":
            handover.show(here, run, out)
            if not _wants_another_round(here, run, command):
                return
    except KeyboardInterrupt:
        print(f"\nTo carry on: {command}", file=sys.stderr, end="")
        raise
    if here.screen.json:
        print_json(handover.summary(run))
    if run.paused and not run.is_over:
        raise JuryError(f"The run is paused. {run.paused}\nTo carry on: {command}{_more_budget(run)}")
    here.screen.show(facts(wording.run_facts(run)))
    if not run.is_over:
        here.screen.say("It goes on in its Slack thread." if run.channel else f"To carry on: {command}")


def _carry_on(here: Sitting, run_id: str) -> Run:
    """Until the run is over or paused, or the person leaves."""
    while not (run := here.find(run_id)).is_over and not run.paused and not run.channel:
        if is_due(run):
            _work(here, run)
        elif not (poll := run.open_card) or not Review(here, run, poll).hold():
            break
    return run


def _work(here: Sitting, run: Run) -> None:
    here.warm_up(run)
    lab = here.jury.lab(run)
    likely = 2 * len(lab.test) if run.progress.testing or run.finishing else round_cost(lab).calls
    with progress(here.jury, run.id, likely_calls=likely):
        here.advance(run)
    if (now := here.find(run.id)).state == "searching" and not now.paused and now.progress.round > run.progress.round:
        here.screen.show(facts(wording.run_facts(now)[1:]))


def _wants_another_round(here: Sitting, run: Run, command: str) -> bool:
    screen = here.screen
    if run.channel:
        return False
    needs_budget = here.jury.runs.search(run.id).ending == "budget"
    if run.setup.plan.review != "never" and screen.confirm("Another round?", default=False, unasked=False):
        try:
            controls.another_round(here.jury, run.id)
            return True
        except InputError as error:
            screen.show(str(error))
            needs_budget = True
    screen.say(f"For another round: {command}{_budget_options(run) * needs_budget} --another-round")
    return False


def _more_budget(run: Run) -> str:
    return _budget_options(run) if "budget" in (run.paused or "") else ""


def _budget_options(run: Run) -> str:
    return " --add-calls N" * (run.account.cap.calls < NO_LIMIT or not run.setup.priced) or " --add-cost USD"
