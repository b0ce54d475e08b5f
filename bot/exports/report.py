"""One page that tells the whole run, and needs nothing beside it."""

from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from bot.exports.templates import render
from bot.runs import voting, wording
from core.diff import Span, changed_passages, diff
from core.prompt import Task
from core.rows import Row
from core.scores import METRIC_NAMES, per_label
from core.search.result import Result
from core.search.state import Search
from core.search.tree import Node
from storage.tables import Run

MATRIX_LABELS = 20  # A larger matrix cannot be read, so it keeps the labels with most errors.


@dataclass(frozen=True)
class Branch:
    node: Node
    change: list[Span]
    children: list[Branch]


@dataclass(frozen=True)
class Matrix:
    labels: list[str]
    counts: Counter[tuple[str, str | None]]  # By label and answer.
    totals: Counter[str]

    def others(self, label: str) -> int:
        """Replies with no label, or with one that the matrix leaves out."""
        return self.totals[label] - sum(self.counts[label, answer] for answer in self.labels)


def report(run: Run, result: Result, search: Search, rows: Sequence[Row], chart: bytes) -> bytes:
    task, test, gold = run.setup.task, result.test, [row.label for row in rows]
    answered = zip(rows, test.seed.answers, test.final.answers, strict=True)
    return render(
        "report.html",
        run=run,
        task=task,
        result=result,
        date=f"{datetime.fromtimestamp(run.created_at, UTC):%d %B %Y}".lstrip("0"),
        metric=METRIC_NAMES[test.metric],
        spent=wording.spent_text(run.account.spent, run.setup.priced),
        chart=b64encode(chart).decode(),
        change=diff(task.readable(task.seed), result.text),
        decisions=[(poll, voting.decision(run, poll)) for poll in run.cards if poll.closed_at is not None],
        root=_branch(task, search, search.tree[0], ""),
        champions=search.champions,
        before=per_label(gold, test.seed.answers),
        after=per_label(gold, test.final.answers),
        matrix=_matrix(task, gold, test.final.answers),
        errors=sorted((line for line in answered if line[2] != line[0].label), key=lambda e: (e[0].label, e[2] or "")),
    )


def _branch(task: Task, search: Search, node: Node, parent_text: str) -> Branch:
    text = task.readable(node.prompt)
    change = changed_passages(diff(parent_text, text)) if node.id else [Span("same", text)]
    return Branch(node, change, [_branch(task, search, child, text) for child in search.tree.children(node)])


def _matrix(task: Task, gold: Sequence[str], answers: Sequence[str | None]) -> Matrix:
    pairs = list(zip(gold, answers, strict=True))
    errors = Counter(label for pair in pairs if pair[0] != pair[1] for label in pair)
    worst = sorted(task.labels, key=lambda label: -errors[label])[:MATRIX_LABELS]
    return Matrix(sorted(worst), Counter(pairs), Counter(gold))
