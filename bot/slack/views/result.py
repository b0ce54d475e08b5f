"""The result, and the answers to what people asked of a run."""

from bot.runs.wording import HOW_TO_SHIP, spent_text
from bot.slack.blocks import Block, actions, bold, button, fitted, header, mentions, note, paragraph, rich, spans, table
from bot.slack.views.card import shown_row
from core.search.result import Result
from core.text import clip
from storage.tables import Ask, Run
from storage.values import Outcome


def result_message(run: Run, result: Result, chart: str | None, other_models: bool) -> list[Block]:
    """`chart` is the id of a file in Slack."""
    image = {"type": "image", "slack_file": {"id": chart}, "alt_text": "Validation score against spend"}
    uses = {"apply": "Label a file", "retest": "Test on a new file"}
    if other_models:
        uses["model"] = "Try another model"
    more = {"again": "Another round", "guidance": "Give guidance", "audit": "Check the labels", "budget": "Add budget"}

    def draw(room: int) -> list[Block]:
        text = clip(result.text, room)
        return [
            header("The result"),
            paragraph(*mentions([run.owner]), bold(result.headline)),
            table(result.test.figures()),
            *map(paragraph, result.notes),
            rich(spans("section", bold("The chosen prompt")), spans("preformatted", text)),
            note(HOW_TO_SHIP),
            *([image] if chart else []),
            paragraph(f"The run took {spent_text(run.account.spent, run.setup.priced)}."),
            *(actions(*(button(name, action, run.id) for action, name in row.items())) for row in (uses, more)),
        ]

    return fitted(draw)


def outcome_message(run: Run, ask: Ask, outcome: Outcome) -> list[Block]:
    def draw(room: int) -> list[Block]:
        blocks = [paragraph(*mentions([ask.asker]), clip(outcome.text, 2 * room))]
        blocks += [table(outcome.figures)] if outcome.figures else []
        blocks += [shown_row(row, room) for row in outcome.rows]
        if outcome.doubts:
            blocks.append(actions(button("Review these rows", "relabel", run.id, ask.id, style="primary")))
        return blocks

    return fitted(draw)
