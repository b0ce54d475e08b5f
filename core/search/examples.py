"""Chooses a prompt's examples from the train rows."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest

import numpy as np

from core.placeholders import find
from core.prompt import Example, Task
from core.rows import Row
from core.split import by_label
from core.text import clip
from core.vectors import first_best, word_vectors

FIRST_EXAMPLES = 30  # As many as fit of these, shared equally among the labels; at least one each, at most six.
ADDED_EXAMPLES = 20
EXAMPLE_CHARACTERS = 700
ALL_CHARACTERS = 7000


def in_turns(groups: Iterable[Sequence[Row]]) -> list[Row]:
    """Each group's first row, then each one's second, and so on."""
    return [row for rank in zip_longest(*groups) for row in rank if row]


def typical(task: Task, rows: Sequence[Row], turn: int, chance: random.Random) -> tuple[Example, ...]:
    """For each label, the rows that together best cover its other rows. Later turns choose from a random part."""
    each = min(max(FIRST_EXAMPLES // len(task.labels), 1), 6)
    picks = []
    for group in _groups(task, rows):
        half = max(len(group) // 2, 1)  # The other half stays for errors and cards.
        picks.append(_covering(chance.sample(group, half) if turn else group, [], min(each, half)))
    return _mixed(_within_limit(map(_example, in_turns(picks))), chance)


def extended(
    task: Task, examples: Sequence[Example], rows: Sequence[Row], errors: Sequence[Row], chance: random.Random
) -> tuple[Example, ...]:
    """More of each label: rows that the prompt got wrong, then those that its examples cover least.

    Where the prompt is full, its first examples make way, for up to half of the room.
    """
    each, shown = min(max(ADDED_EXAMPLES // len(task.labels), 1), 3), {example.row for example in examples}
    picks = []
    for group in _groups(task, rows):
        free = [row for row in group if row.number not in shown]
        count = min(each, len(free) // 2)
        wrong = [row for row in chance.sample(free, len(free)) if row in errors][:count]
        taken = [row for row in group if row.number in shown] + wrong
        picks.append(wrong + _covering([row for row in free if row not in wrong], taken, count - len(wrong)))
    wanted = sorted(in_turns(picks), key=lambda row: row not in errors)[:ADDED_EXAMPLES]
    added = _within_limit(map(_example, wanted), ALL_CHARACTERS // 2)
    kept = [*examples, *_mixed(added, chance)]  # The old order keeps the server's cached prefix.
    return tuple(reversed(_within_limit(reversed(kept))))


def halved(examples: Sequence[Example]) -> tuple[Example, ...]:
    """Every second example of each label; a label's only example goes too."""
    seen: Counter[str] = Counter()
    kept = []
    for example in examples:
        seen[example.label] += 1
        if seen[example.label] % 2 == 0:
            kept.append(example)
    return tuple(kept)


def _covering(rows: Sequence[Row], taken: Sequence[Row], count: int) -> list[Row]:
    """Greedy facility location, with a pull towards short rows: users pay for each example on every call."""
    if count < 1:
        return []
    vectors = word_vectors([row.text for row in (*rows, *taken)])
    likeness = vectors @ vectors[: len(rows)].T
    np.fill_diagonal(likeness, 0.3)  # A row that covers only itself is not typical.
    lengths = np.array([len(row.text) + 1 for row in rows])
    thrift = 1 / np.sqrt(np.maximum(lengths / np.median(lengths), 1))
    covered, chosen = likeness[len(rows) :].max(axis=0, initial=0), []
    for _ in range(min(count, len(rows))):
        worth = np.maximum(likeness[: len(rows)] - covered, 0).sum(axis=1) * thrift
        best = first_best(np.where(thrift > 0, worth, -1))
        covered, thrift[best] = np.maximum(covered, likeness[best]), 0
        chosen.append(rows[best])
    return chosen


def _mixed(examples: Sequence[Example], chance: random.Random) -> tuple[Example, ...]:
    """Labels take turns in a new order each time, so that neither order nor recency favours one."""
    groups: dict[str, list[Example]] = {}
    for example in examples:
        groups.setdefault(example.label, []).append(example)
    ranks = [[example for example in rank if example] for rank in zip_longest(*groups.values())]
    return tuple(example for rank in reversed(ranks) for example in chance.sample(rank, len(rank)))


def _groups(task: Task, rows: Sequence[Row]) -> list[list[Row]]:
    """By label, largest first. A row that spells out a placeholder would be filled in by the code that ships it."""
    usable = [row for row in rows if not (find(row.text) or any(mark in row.text for mark in task.placeholders))]
    return sorted(by_label(usable).values(), key=len, reverse=True)


def _example(row: Row) -> Example:
    return Example(row=row.number, inputs=tuple(clip(i, EXAMPLE_CHARACTERS) for i in row.inputs), label=row.label)


def _within_limit(examples: Iterable[Example], limit: int = ALL_CHARACTERS) -> list[Example]:
    kept, size = [], 0
    for example in examples:
        size += sum(map(len, example.inputs)) + len(example.label)
        if size <= limit:
            kept.append(example)
    return kept
