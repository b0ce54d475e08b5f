"""Everything that Slack should show of a run, in order, as plain values."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial

from bot import exports
from bot.endpoints import offered_models
from bot.runs.asks import TERMINAL
from bot.runs.controls import BY_REQUEST
from bot.runs.jury import Jury
from bot.runs.voting import card_key, voters
from bot.slack.blocks import Block
from bot.slack.views.card import card_message, reminder, short_card_message, shows_whole_prompts
from bot.slack.views.result import outcome_message, result_message
from bot.slack.views.status import pause_notice, status_message
from core.search.result import Result
from storage.tables import Ask, Poll, Run

STATUS, PAUSED = "status", "paused"


@dataclass(frozen=True)
class Message:
    key: str
    text: str  # For notifications, where Slack reads markup: never a user's words.
    blocks: list[Block]
    shorter: Callable[[], list[Block]] | None = None  # For when Slack refuses the blocks.
    revision: object = None  # A change in this refreshes the message, which shows whether it was deleted.


@dataclass(frozen=True)
class Files:
    key: str
    text: str | None  # With none, the files are not shared in the thread.
    make: Callable[[], dict[str, bytes]]


def posts(jury: Jury, run: Run, uploaded: Callable[[str], str | None]) -> Iterator[Message | Files]:
    """`uploaded` gives the id of a file that was yielded before."""
    yield Message(STATUS, "Optimizing a prompt", status_message(run))
    thread: list[Poll | Ask] = [*run.cards, *run.asks]
    for item in sorted(thread, key=lambda item: item.created_at):
        yield from _of_card(run, item) if isinstance(item, Poll) else _of_ask(jury, run, item)
    if run.paused and run.paused != BY_REQUEST and not run.resume_at:
        yield Message(PAUSED, f"<@{run.owner}> The run is paused.", pause_notice(run))
    if run.result and run.state == "finished":
        yield from _of_result(jury, run, run.result, uploaded)


def _of_card(run: Run, poll: Poll) -> Iterator[Message | Files]:
    card, blocks = poll.card, card_message(run, poll)
    attached = not shows_whole_prompts(blocks, card)
    shorter = partial(short_card_message, run, poll, attached)
    yield Message(card_key(poll.round), f"{_calling(voters(run))} {card.title}", blocks, shorter, poll.reminded)
    if attached:
        whole = {f"round-{poll.round}-{name}.txt": side.text.encode() for name, side in (("A", card.a), ("B", card.b))}
        yield Files(f"prompts:{poll.round}", f"Both prompts of round {poll.round}, in full.", whole.copy)
    if poll.reminded and poll.closed_at is None:
        yield Message(
            f"reminder:{poll.round}", f"{_calling(poll.reminded)} A card waits for your vote.", reminder(poll)
        )


def _of_ask(jury: Jury, run: Run, ask: Ask) -> Iterator[Message | Files]:
    if (outcome := ask.outcome) and ask.asker != TERMINAL:
        yield Message(f"ask:{ask.id}", f"<@{ask.asker}> Here is your answer.", outcome_message(run, ask, outcome))
        if name := outcome.file_name:
            yield Files(f"file:{ask.id}", "The labelled file.", lambda: {name: jury.runs.file(ask.id)})


def _of_result(
    jury: Jury, run: Run, result: Result, uploaded: Callable[[str], str | None]
) -> Iterator[Message | Files]:
    files = cache(partial(exports.files, jury, run))
    chart = Files(f"chart:{run.tests}", None, lambda: {"chart.png": files()["chart.png"]})
    yield chart
    blocks = result_message(run, result, uploaded(chart.key), other_models=len(offered_models(jury.settings)) > 1)
    yield Message(f"result:{run.tests}", f"<@{run.owner}> The result is in.", blocks)
    yield Files(f"files:{run.tests}", "The prompt, ready to ship, and how it was chosen.", files)


def _calling(users: Iterable[str]) -> str:
    return " ".join(f"<@{user}>" for user in users)
