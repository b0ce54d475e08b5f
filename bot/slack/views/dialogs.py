"""The small forms behind a card's and a result's buttons."""

import re
from collections.abc import Sequence

from bot.runs.overview import column_name
from bot.runs.voting import REASONS
from bot.runs.wording import cap_text, spent_text
from bot.slack.blocks import Block, actions, button, note, paragraph, size
from bot.slack.inputs import field, file_box, modal, notice, number_box, select, several, text_box
from bot.slack.views.card import shown_row
from bot.slack.views.form import models_select
from core.search.audit import Doubt
from core.spend import NO_LIMIT
from core.text import clip
from storage.tables import Poll, Run

PIECE_CHARACTERS = 2400  # Leaves room to write in a box of 3,000.
VIEW_BYTES, VIEW_BLOCKS = 240_000, 100
MOST_CHOICES = 30


def reason_view(run: Run, poll: Poll) -> Block:
    blocks = [
        field(
            "reasons", "What decided it?", several("checkboxes", {r: r.capitalize() for r in REASONS}), optional=True
        ),
        field(
            "text", "In your own words", text_box(), "The next prompts are written with this in mind.", optional=True
        ),
    ]
    return modal("Your reason", blocks, "Send", "reason", run.id, poll.round)


def guidance_view(run: Run) -> Block:
    hint = "For example: a question about a late refund is refund, not shipping. Keep the prompt short."
    box = field("text", "What should the next prompts do?", text_box(), hint)
    return modal("Give guidance", [box], "Send", "guidance", run.id)


def lock_view(run: Run, poll: Poll) -> Block:
    hint = "Copy it exactly from either prompt. No later prompt will change it."
    return modal("Lock a passage", [field("text", "Passage to keep", text_box(), hint)], "Lock", "lock", run.id)


def try_view(run: Run, poll: Poll) -> Block:
    columns = run.setup.task.columns[:VIEW_BLOCKS]
    blocks = [field(f"input{i}", column_name(column), text_box(), optional=i > 0) for i, column in enumerate(columns)]
    return modal("Try both prompts", blocks, "Try it", "try", run.id, poll.card.b.node)


def examples_view(run: Run, poll: Poll) -> Block:
    rows = [shown_row(row, 1000) for row in poll.card.more_rows]
    return modal("More examples", rows or [paragraph("The card already shows every row that both prompts labelled.")])


def edit_view(run: Run, poll: Poll, side: str, node: int, text: str) -> Block:
    other, parts = "B" if side == "A" else "A", pieces(text)[::2]
    blocks = [
        actions(button(f"Edit {other} instead", "edit_other", run.id, poll.round, other)),
        note("Your edit is scored and goes on the next card. The examples and the list of labels are kept for you."),
        *(
            field(
                f"{node}-{i}",
                f"Prompt {side}" + f", part {i + 1}" * (len(parts) > 1),
                text_box(part),
                optional=len(parts) > 1,
            )
            for i, part in enumerate(parts)
        ),
    ]
    if len(blocks) > VIEW_BLOCKS or size(blocks) > VIEW_BYTES:
        return notice("Edit a prompt", "This prompt is too long for a Slack form. Give guidance instead.")
    return modal("Edit a prompt", blocks, "Score it", "edit", run.id, node)


def pieces(text: str) -> list[str]:
    """A text cut to fit text boxes. Every second piece is the space between two boxes, which Slack might trim."""
    cut: list[str] = []
    while len(text) > PIECE_CHARACTERS:
        breaks = (text.rfind(mark, PIECE_CHARACTERS // 2, PIECE_CHARACTERS) for mark in ("\n\n", "\n", " "))
        head = text[: next((place for place in breaks if place > 0), PIECE_CHARACTERS)].rstrip()
        gap = re.split(r"\S", text[len(head) :], maxsplit=1)[0]
        cut += [head, gap]
        text = text[len(head + gap) :]
    return [*cut, text.rstrip(), text[len(text.rstrip()) :]]


def relabel_view(run: Run, doubts: Sequence[Doubt]) -> Block:
    labels, blocks = run.setup.task.labels, []
    for doubt in doubts:
        others = [label for label in dict.fromkeys([doubt.suggestion, *labels[:MOST_CHOICES]]) if label != doubt.label]
        options = {"keep": f"Keep {doubt.label}", "remove": "Remove the row"}
        options |= {str(labels.index(label)): f"Change to {clip(label, 40)}" for label in others}
        hint = f"Labelled {doubt.label}; the best prompts say {doubt.suggestion}."
        blocks.append(field(str(doubt.row), f"Row {doubt.row}: {doubt.text}", select(options, "keep"), clip(hint, 300)))
    return modal("Check the labels", blocks, "Save", "relabel", run.id)


def budget_view(run: Run) -> Block:
    account, priced = run.account, run.setup.priced
    blocks = [paragraph(f"Spent: {spent_text(account.spent, priced)}. Budget: {cap_text(account.cap, priced)}.")]
    in_calls = account.cap.calls < NO_LIMIT or not priced
    if in_calls:
        blocks.append(field("calls", "Model calls to add", number_box(None, whole=True), optional=True))
    if account.spent.usd or not in_calls:
        blocks.append(field("usd", "USD to add", number_box(None, whole=False), optional=True))
    return modal("Add budget", blocks, "Add", "budget", run.id)


def file_view(run: Run, kind: str, default_usd: float) -> Block:
    columns = ", ".join(map(column_name, run.setup.task.columns))
    title, hint = ("Label a file", "") if kind == "apply" else ("Test on a new file", ", and the labels")
    blocks = [field("file", "Table", file_box(), f"It needs the run's inputs ({clip(columns, 300)}){hint}.")]
    if run.setup.priced:
        blocks.append(field("usd", "Budget in USD", number_box(max(default_usd, 0.01), whole=False)))
    return modal(title, blocks, "Start", kind, run.id)


def model_view(run: Run, offered: Sequence[str]) -> Block:
    hint = "Your seed and the chosen prompt are scored on the test rows with this model."
    other = next((name for name in offered if name != run.setup.task_model), None)
    return modal(
        "Try another model", [field("model", "Model", models_select(offered, other), hint)], "Test", "model", run.id
    )
