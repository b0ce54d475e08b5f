"""A card: the champion against a challenger, as one value that Slack and the terminal both draw."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from core.errors import BudgetError
from core.labels import without_thoughts
from core.prompt import Frozen
from core.rows import Row
from core.scores import METRIC_NAMES, fixes_and_breaks, per_label
from core.search.budget import EXPLAINED_ROWS
from core.search.examples import in_turns
from core.search.lab import Lab
from core.search.tree import Node
from core.text import clip, counted, word_count

MORE_ROWS = 12
EXPLAIN = "In one short sentence, and without repeating the text, why is {label} its label?"


class Side(Frozen):
    node: int
    text: str
    score: float

    @property
    def words(self) -> int:
        return word_count(self.text)


class CardRow(Frozen):
    text: str
    label: str
    answers: tuple[str | None, str | None]
    explanations: tuple[str, str] = ("", "")


class Card(Frozen):
    round: int
    last_round: int
    metric: str
    validation_rows: int
    a: Side
    b: Side
    fixes: int
    breaks: int
    shifts: dict[str, float]  # Each label's change in F1.
    why: str
    heeded: str
    removes_owned_text: bool
    rows: list[CardRow]
    more_rows: list[CardRow]

    @property
    def title(self) -> str:
        return f"Round {self.round} of {self.last_round}: which prompt is better?"

    def figures(self) -> list[tuple[str, str, str]]:
        return [
            ("", "A (champion)", "B (challenger)"),
            (f"{self.metric}, {self.validation_rows} validation rows", f"{self.a.score:.2f}", f"{self.b.score:.2f}"),
            ("length", counted(self.a.words, "word"), counted(self.b.words, "word")),
        ]

    def summary(self) -> str:
        ranked = sorted(self.shifts.items(), key=lambda shift: shift[1])
        parts = [f"B fixes {counted(self.fixes, 'row')} and breaks {self.breaks}."]
        for name, (label, shift), sign in (("gained", ranked[-1], 1), ("lost", ranked[0], -1)):
            if shift * sign >= 0.005:
                parts.append(f"Most {name}: {clip(label, 60)} {shift:+.2f}.")
        return " ".join(parts)

    def cautions(self) -> list[str]:
        picked = "B was picked on these rows, so its score is optimistic. The test comes at the end."
        removes = "B changes text that a person wrote, so only a vote can choose it."
        agree = "A and B gave the same answer on every train row tried for this card."
        alike = bool(self.rows) and all(len(set(row.answers)) == 1 for row in self.rows)
        return [picked, *[removes] * self.removes_owned_text, *[agree] * alike]


def make_card(lab: Lab, champion: Node, challenger: Node) -> Card:
    rows = lab.all_validation(champion, challenger)
    gold, before, after = [row.label for row in rows], champion.answers_to(rows), challenger.answers_to(rows)
    old, new = per_label(gold, before), per_label(gold, after)
    fixes, breaks = fixes_and_breaks(gold, before, after)
    telling = _telling_rows(lab, champion, challenger)
    a, b = (Side(node=n.id, text=lab.task.readable(n.prompt), score=lab.score(n, rows)) for n in (champion, challenger))
    steps = [node for node in lab.search.tree.path(challenger) if node not in lab.search.tree.path(champion)]
    return Card(
        round=lab.search.round,
        last_round=lab.search.last_round,
        metric=METRIC_NAMES[lab.plan.metric],
        validation_rows=len(rows),
        a=a,
        b=b,
        fixes=fixes,
        breaks=breaks,
        shifts={label: new[label].f1 - old[label].f1 for label in old},
        why=" ".join(dict.fromkeys(said for node in steps for said in re.split(r"(?<=\.) ", node.why))),
        heeded=_heeded(lab, challenger),
        removes_owned_text=challenger.prompt.removes_from(champion.prompt),
        rows=explained(lab, champion, challenger, telling[:EXPLAINED_ROWS]),
        more_rows=[_shown(lab, champion, challenger, row) for row in telling[EXPLAINED_ROWS:][:MORE_ROWS]],
    )


def explained(lab: Lab, champion: Node, challenger: Node, rows: Sequence[Row]) -> list[CardRow]:
    """Ask the task model why it gave the very label that was scored."""
    requests, labels = {}, {}
    for node in (champion, challenger):
        for row, request in zip(rows, lab.requests(node.prompt, rows), strict=True):
            if label := node.answers[row.number]:
                asked = EXPLAIN.format(label=label) + " Answer in plain words."
                turns = [{"role": "assistant", "content": label}, {"role": "user", "content": asked}]
                dialect, messages = lab.search.task_dialect, request["messages"] + turns
                labels[node.id, row.number] = label
                requests[node.id, row.number] = dialect.request(lab.models.task, messages, 48, 0)
    said = {}
    with suppress(BudgetError):
        replies = lab.caller.ask_all(lab.models.task, list(requests.values()))
        for key, reply in zip(requests, replies, strict=True):
            first, more, _ = without_thoughts(reply.text).partition("\n")
            if first.strip(" .").casefold() != labels[key].casefold():  # A small model may only say it again.
                said[key] = first + "…" * (reply.finish == "length" and not more)
    return [
        _shown(lab, champion, challenger, row).model_copy(
            update={"explanations": tuple(said.get((node.id, row.number), "") for node in (champion, challenger))}
        )
        for row in rows
    ]


def _shown(lab: Lab, champion: Node, challenger: Node, row: Row) -> CardRow:
    answers = (champion.answers[row.number], challenger.answers[row.number])
    return CardRow(text=clip(lab.task.show(row.inputs), 1000), label=row.label, answers=answers)


def _telling_rows(lab: Lab, champion: Node, challenger: Node) -> list[Row]:
    """Train rows that tell the two apart, in both directions and over different labels; then the others."""
    pair, step = (champion, challenger), lab.plan.train_step
    pool = lab.unquoted(lab.train, *pair)
    # Rows that B was written from would flatter it. Rows that either has answered cost less.
    pool.sort(key=lambda r: (r.number in challenger.sources, sum(r.number not in n.answers for n in pair)))
    answered: list[Row] = []
    fixed: list[Row] = []
    broken: list[Row] = []
    with suppress(BudgetError):
        for size in range(step, max(lab.plan.validation_rows // 3, step) + 1, step):
            lab.answer([champion, challenger], pool[:size])
            answered = pool[:size]
            fixed = [r for r in answered if challenger.answers[r.number] == r.label != champion.answers[r.number]]
            broken = [r for r in answered if champion.answers[r.number] == r.label != challenger.answers[r.number]]
            if fixed and broken and len(fixed + broken) >= EXPLAINED_ROWS:
                break
    apart = in_turns([_varied(fixed), _varied(broken)])
    others = sorted((r for r in answered if r not in apart), key=lambda r: challenger.answers[r.number] == r.label)
    return apart + others


def _varied(rows: Sequence[Row]) -> list[Row]:
    seen: Counter[str] = Counter()
    turns = {}
    for row in rows:
        turns[row.number] = seen[row.label]
        seen[row.label] += 1
    return sorted(rows, key=lambda row: turns[row.number])


def _heeded(lab: Lab, challenger: Node) -> str:
    if not lab.search.has_news:
        return ""
    if challenger.heard < len(lab.search.taste.notes):
        return "B was written without your latest notes. The next round reads them."
    return challenger.heeded or "B's writer was given your notes."
