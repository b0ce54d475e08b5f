"""What happened, as data: the test's predictions, the votes and the label corrections."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime

from core.rows import Row
from core.search.result import Comparison
from core.tables import Column, write_csv
from storage.tables import Poll, Run, Vote
from storage.values import Setup


def predictions(setup: Setup, rows: Sequence[Row], test: Comparison) -> bytes:
    answered = sorted(zip(rows, test.seed.answers, test.final.answers, strict=True), key=lambda line: line[0].number)
    lines = [
        [*_cells(setup, row), str(row.number), seed or "", final or "", "yes" if final == row.label else "no"]
        for row, seed, final in answered
    ]
    return write_csv(_header(setup, "row", "seed_prediction", "prediction", "correct"), lines)


def votes(run: Run) -> bytes:
    """Votes on an open card stay hidden."""
    lines = [_vote(run, poll, vote) for poll in run.cards if poll.closed_at is not None for vote in poll.votes]
    return "".join(f"{json.dumps(line)}\n" for line in lines).encode()


def corrections(run: Run, train: Sequence[Row]) -> bytes:
    """`train` has the labels that the file gave."""
    decided = {number: label for ask in run.asks if ask.outcome for number, label in ask.details.labels.items()}
    lines = [
        [*_cells(run.setup, row), str(row.number), "removed" if label is None else "corrected", label or ""]
        for row in sorted(train)
        if (label := decided.get(row.number, row.label)) != row.label
    ]
    return write_csv(_header(run.setup, "row", "action", "corrected_label"), lines) if lines else b""


def _vote(run: Run, poll: Poll, vote: Vote) -> dict[str, object]:
    return {
        "run": run.id,
        "round": poll.round,
        "voter": vote.voter,
        "choice": vote.choice,
        "reason": vote.reason,
        "time": datetime.fromtimestamp(vote.cast_at, UTC).isoformat(timespec="seconds"),
        "decision": poll.choice,
        "a": {"prompt": poll.card.a.text, "validation_score": poll.card.a.score},
        "b": {"prompt": poll.card.b.text, "validation_score": poll.card.b.score},
    }


def _header(setup: Setup, *ours: str) -> list[Column]:
    """The person's columns, then ours under names that theirs do not have."""
    header = list(setup.columns)
    for name in ours:
        while name in header:
            name += "_"
        header.append(name)
    return header


def _cells(setup: Setup, row: Row) -> list[str]:
    return [*row.cells, *[""] * len(setup.columns)][: len(setup.columns)]
