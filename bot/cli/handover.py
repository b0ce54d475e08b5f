"""A finished run's result: on the screen, in files, and as JSON."""

from pathlib import Path

from bot import exports
from bot.cli import disk
from bot.cli.cards import abridged, titled
from bot.cli.screen import Screen, facts, figures, plain, print_json
from bot.cli.sitting import Sitting
from bot.program import PROGRAM
from bot.runs import wording
from core.prompt import transcript
from core.text import clip
from storage.tables import Run

LONGEST_SHOWN = 2500  # Characters. A longer prompt would push the scores off the screen.


def show_result(screen: Screen, run: Run) -> None:
    result = run.result
    assert result
    text = clip(abridged(result.text), LONGEST_SHOWN)
    screen.show(*titled("The chosen prompt", plain(text)), plain(wording.HOW_TO_SHIP, "dim"))
    screen.show(*titled("The test", plain(result.headline, "bold")))
    screen.show(figures(result.test.figures()))
    for note in result.notes:
        screen.show(note)


def show(here: Sitting, run: Run, out: Path | None) -> None:
    screen = here.screen
    show_result(screen, run)
    folder = out or Path(f"promptjury-{run.id}")
    paths = disk.write_all(folder, exports.files(here.jury, run))
    names = ", ".join(path.name for path in paths.values())
    screen.show(facts([wording.run_facts(run)[-1], ("Folder", str(folder)), ("Files", names)]), "")
    for name, path in paths.items():
        if path.name != name:
            screen.say(f"The folder already had another {name}, so this run's is {path.name}.", "yellow")
    screen.say(f"To label new rows: {PROGRAM} apply {run.id} FILE")
    if screen.json:
        print_json(summary(run) | {"files": {name: str(path) for name, path in paths.items()}})


def summary(run: Run) -> dict[str, object]:
    account, result = run.account, run.result
    known: dict[str, object] = {
        "run": run.id,
        "state": "paused" if run.paused and not run.is_over else run.state,
        "metric": run.setup.plan.metric,
        "calls": {
            "task": account.task_calls,
            "optimizer": account.optimizer_calls,
            "embedding": account.embedding_calls,
        },
        "tokens": account.spent.tokens,
        "usd": account.spent.usd if run.setup.priced else None,
    }
    if not (result and run.state == "finished"):
        return known
    test = result.test
    return known | {
        "prompt": transcript(result.messages),
        "messages": result.messages,
        "parameters": result.parameters,
        "test": {
            "rows": len(test.final.answers),
            "seed": test.seed.score,
            "final": test.final.score,
            "interval": test.interval,
        },
        "headline": result.headline,
        "notes": result.notes,
    }
