"""The label check: the person keeps, corrects or removes each doubtful train row."""

from bot.cli.screen import Screen, facts, plain
from bot.cli.sitting import Sitting
from core.search.audit import Doubt
from core.text import clip
from storage.tables import Run
from storage.values import Details

QUESTION = "k keep, c correct to theirs, r remove, q stop, or another label:"
STOP = ""  # No label is empty.


def audit(here: Sitting, run: Run) -> None:
    _, found = here.ask(run, "audit", Details())
    here.screen.show(found.text)
    for place, doubt in enumerate(found.doubts, 1):
        title = plain(f"Row {doubt.row} ({place} of {len(found.doubts)})", "bold cyan")
        lines = [("Text", doubt.text), ("Your label", doubt.label), ("The prompts say", doubt.suggestion)]
        here.screen.show(title, facts(lines))
        if (label := _verdict(here.screen, doubt, run.setup.task.labels)) == STOP:
            return
        if label != doubt.label:
            # Each is stored at once, so that leaving half way loses none.
            here.screen.say(here.ask(run, "relabel", Details(labels={doubt.row: label}))[1].text)


def _verdict(screen: Screen, doubt: Doubt, labels: tuple[str, ...]) -> str | None:
    """The row's label from now on, None to remove it, or STOP. Quotes tell a label from a key."""
    keys = {"": doubt.label, "k": doubt.label, "c": doubt.suggestion, "r": None, "q": STOP}
    while (answer := screen.ask(QUESTION) or "") not in keys:
        if label := next((label for label in labels if label.casefold() == answer.strip('"').casefold()), None):
            return label
        screen.say(f"The labels are: {clip(', '.join(labels), 500)}", "yellow")
    return keys[answer]
