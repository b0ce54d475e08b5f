"""A card, its reminder, and the rows that it shows."""

from datetime import UTC, datetime

from bot.runs import voting
from bot.slack.blocks import (
    ROOMS,
    Block,
    actions,
    bold,
    button,
    fitted,
    header,
    mentions,
    note,
    paragraph,
    rich,
    span,
    spans,
    table,
)
from core.diff import Span, changed_passages, diff, opening
from core.search.card import Card, CardRow
from core.text import clip
from storage.tables import Poll, Run

STYLES = {"added": {"bold": True}, "removed": {"strike": True}}
STEERING = {
    "edit": "Edit a prompt",
    "guidance": "Give guidance",
    "examples": "More examples",
    "try": "Try it",
    "lock": "Lock a passage",
    "audit": "Check the labels",
}
GAP = Span("gap", " […] ")


def card_message(run: Run, poll: Poll) -> list[Block]:
    changes = diff(poll.card.a.text, poll.card.b.text)
    return fitted(lambda room: _draw(run, poll, changes, room))


def short_card_message(run: Run, poll: Poll, attached: bool) -> list[Block]:
    """For when Slack refuses the full card."""
    card = poll.card
    scores = f"Validation {card.metric}: A {card.a.score:.2f}, B {card.b.score:.2f}. {card.summary()}"
    prompts = _prompts(card, diff(card.a.text, card.b.text), ROOMS[-2] if attached else ROOMS[0])
    return [header(card.title), paragraph(scores), prompts, *_voting(run, poll)]


def shows_whole_prompts(blocks: list[Block], card: Card) -> bool:
    quotes = next(block for block in blocks if block.get("block_id") == "prompts")["elements"][1::2]
    shown = ["".join(s["text"] for s in quote["elements"] if "strike" not in s.get("style", {})) for quote in quotes]
    return shown == [card.a.text, card.b.text]


def reminder(poll: Poll) -> list[Block]:
    return [paragraph(*mentions(poll.reminded or []), f"The card of round {poll.round} closes soon. Please vote.")]


def shown_row(row: CardRow, room: int) -> Block:
    lines = []
    for side, answer, explanation in zip("AB", row.answers, row.explanations, strict=True):
        mark = "" if not row.label else " ✓" if answer == row.label else " ✗"
        said = span(f"  {clip(explanation, room)}", italic=True) if explanation else ""
        lines.append(spans("section", bold(f"{side}: {clip(answer or 'no label', min(room, 60))}{mark}"), said))
    label = span(f"\nlabel: {clip(row.label, min(room, 60))}", bold=True) if row.label else ""
    return rich(spans("quote", clip(row.text, room), label), *lines)


def _draw(run: Run, poll: Poll, changes: list[Span], room: int) -> list[Block]:
    card, short = poll.card, max(room // 4, 30)
    reasons = [("Why B was written: ", card.why), ("Your notes: ", card.heeded)]
    return [
        header(card.title),
        table(card.figures()),
        paragraph(card.summary()),
        *(paragraph(bold(name), clip(text, room // 2)) for name, text in reasons if text),
        note(" ".join(card.cautions())),
        _prompts(card, changes, room),
        {"type": "divider"},
        *(shown_row(row, short) for row in card.rows),
        *_voting(run, poll),
    ]


def _prompts(card: Card, changes: list[Span], room: int) -> Block:
    shown = _within(changes, room)
    a = clip(card.a.text, room // 2 if len(card.a.text) <= room // 2 else room // 6)
    cut = "; both are attached in full" if a != card.a.text or shown != changes else ""
    return rich(
        spans("section", bold("A")),
        spans("quote", a),
        spans("section", bold("B"), f" (added words are bold, removed ones struck out{cut})"),
        spans("quote", *(_marked(change) for change in shown)),
    ) | {"block_id": "prompts"}


def _marked(change: Span) -> Block:
    runs_on = change.kind == "removed" and not change.text[-1:].isspace()
    return span(change.text + " " * runs_on, **STYLES.get(change.kind, {}))


def _within(changes: list[Span], room: int) -> list[Span]:
    """The whole text if it fits, or else the changes, of which the long ones give way first."""
    most = room // 20
    if len(changes) <= most and sum(len(text) for _, text in changes) <= room:
        return changes
    passages = changed_passages(changes, room // 20)
    kept, share = passages[:most], room
    while sum(min(len(text), share) for _, text in kept) > room:
        share = share * 9 // 10
    cut = [
        part
        for kind, text in kept
        for part in ([Span(kind, opening(text, share)), GAP] if len(text) > share else [Span(kind, text)])
    ]
    return cut + [GAP] * (len(passages) > most)


def _voting(run: Run, poll: Poll) -> list[Block]:
    target = run.id, poll.round
    if poll.closed_at is not None:
        voters = {choice: [v.voter for v in poll.votes if v.choice == choice] for choice in voting.CHOICES}
        lines = [spans("section", f"{voting.CHOICES[c]}: ", *mentions(who)) for c, who in voters.items() if who]
        decided = rich(spans("section", bold(voting.decision(run, poll))), *lines)
        return [decided, actions(*(button(STEERING[name], name, *target) for name in ("guidance", "examples", "try")))]
    return [
        actions(
            button("Prefer A", "vote_a", *target, style="primary"),
            button("Prefer B", "vote_b", *target, style="primary"),
            button("Neither", "vote_neither", *target),
        ),
        actions(*(button(text, action, *target) for action, text in STEERING.items())),
        paragraph(
            "Reviewers: " if run.setup.reviewers else "Anyone here may vote. Asked by ", *mentions(voting.voters(run))
        ),
        _state(run, poll),
    ]


def _state(run: Run, poll: Poll) -> Block:
    text = voting.tally(run, poll)
    if poll.closes_at and not run.paused:
        fallback = f"{datetime.fromtimestamp(poll.closes_at, UTC):%a %H:%M} UTC"
        text += f" Closes <!date^{poll.closes_at:.0f}^{{date_short_pretty}} at {{time}}|{fallback}>."
    return {"type": "context", "elements": [{"type": "mrkdwn", "text": text, "verbatim": True}]}
