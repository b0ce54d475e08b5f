"""What `list` shows."""

from datetime import datetime

from bot.cli.handover import summary
from bot.cli.screen import figures, print_json
from bot.cli.sitting import Sitting
from bot.program import PROGRAM
from bot.runs import wording
from core.text import clip
from storage.tables import Run

MOST_RUNS = 50
_LONG = ("prompt", "messages", "parameters", "headline", "notes")


def show(here: Sitting) -> None:
    runs = here.jury.runs.newest(MOST_RUNS)
    if here.screen.json:
        print_json({"runs": [_brief(run) for run in runs]})
    elif runs:
        here.screen.show(figures([("run", "started", "file", "state", "test score"), *map(_line, runs)]))
    else:
        here.screen.say(f"There are no runs here yet. Start one with: {PROGRAM} optimize FILE --prompt TEXT")


def _brief(run: Run) -> dict[str, object]:
    short = {key: value for key, value in summary(run).items() if key not in _LONG}
    return short | {"file": run.setup.file_name, "channel": run.channel, "started": run.created_at}


def _line(run: Run) -> tuple[str, ...]:
    test = run.result.test if run.result and run.state == "finished" else None
    return (
        run.id,
        f"{datetime.fromtimestamp(run.created_at):%b %d %H:%M}",
        clip(run.setup.file_name, 20),
        wording.state_text(run) + " (Slack)" * bool(run.channel),
        f"{test.seed.score:.2f} → {test.final.score:.2f}" if test else "",
    )
