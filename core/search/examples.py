"""Chooses a prompt's examples from the train rows."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

import numpy as np

from core.prompt import Example, Task
from core.rows import Row
from core.split import by_label
from core.text import clip
from core.vectors import Vectors, word_vectors

FIRST_EXAMPLES = 30  # As many as fit of these, shared equally among the labels; at least one each, at most six.
ADDED_EXAMPLES = 8
EXAMPLE_CHARACTERS = 700
ALL_CHARACTERS = 7000


def typical(task: Task, rows: Sequence[Row], turn: int, chance: random.Random) -> tuple[Example, ...]:
    """For each label, the rows that together best cover its other rows. Later turns choose from a random part."""
    rows = _usable(task, rows)
    vectors = dict(zip((row.number for row in rows), word_vectors([row.text for row in rows]), strict=True))
    each = min(max(FIRST_EXAMPLES // len(task.labels), 1), 6)
    picks = []
    for group in sorted(by_label(rows).values(), key=len, reverse=True):
        count = min(each, max(len(group) // 2, 1))  # The other half stays for errors and cards.
        pool = chance.sample(group, max(len(group) // 2, 1)) if turn else group
        covering = _covering(np.array([vectors[row.number] for row in pool]), [len(row.text) for row in pool], count)
        picks.append([pool[index] for index in covering])
    ranked = [row for rank in zip_longest(*picks) for row in rank if row]
    return _mixed(_within_limit(map(_example, ranked)), chance)


def with_errors(
    task: Task, examples: Sequence[Example], groups: Sequence[Sequence[Row]], chance: random.Random
) -> tuple[Example, ...]:
    """Add rows from the borders that the prompt gets wrong, from each confusion in turn."""
    shuffled = [chance.sample(group, len(group)) for group in groups]
    errors = _usable(task, [row for rank in zip_longest(*shuffled) for row in rank if row])
    added: list[Example] = []
    for row in errors:
        if Counter(example.label for example in added)[row.label] < max(2, ADDED_EXAMPLES // len(task.labels)):
            added.append(_example(row))
    kept = [*examples, *_mixed(added[:ADDED_EXAMPLES], chance)]  # The old order keeps the server's cached prefix.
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


def _covering(vectors: Vectors, lengths: Sequence[int], count: int) -> Iterator[int]:
    """Greedy facility location, with a pull towards short rows: users pay for each example on every call."""
    likeness = vectors @ vectors.T
    np.fill_diagonal(likeness, 0.3)  # A row that covers only itself is not typical.
    thrift = 1 / np.sqrt(np.maximum(np.asarray(lengths) / np.median(lengths), 1))
    covered, free = np.zeros(len(vectors)), np.ones(len(vectors), dtype=bool)
    for _ in range(min(count, len(vectors))):
        best = int(np.argmax(np.where(free, np.maximum(likeness - covered, 0).sum(axis=1) * thrift, -1)))
        covered, free[best] = np.maximum(covered, likeness[best]), False
        yield best


def _mixed(examples: Sequence[Example], chance: random.Random) -> tuple[Example, ...]:
    """Labels take turns in a new order each time, so that neither order nor recency favours one."""
    groups: dict[str, list[Example]] = {}
    for example in examples:
        groups.setdefault(example.label, []).append(example)
    ranks = [[example for example in rank if example] for rank in zip_longest(*groups.values())]
    return tuple(example for rank in reversed(ranks) for example in chance.sample(rank, len(rank)))


def _usable(task: Task, rows: Sequence[Row]) -> list[Row]:
    """A row that spells out a placeholder would be filled in by the code that ships the prompt."""
    return [row for row in rows if not any(mark in row.text for mark in task.placeholders)]


def _example(row: Row) -> Example:
    return Example(row=row.number, inputs=tuple(clip(i, EXAMPLE_CHARACTERS) for i in row.inputs), label=row.label)


def _within_limit(examples: Iterable[Example]) -> list[Example]:
    kept, size = [], 0
    for example in examples:
        size += sum(map(len, example.inputs)) + len(example.label)
        if size <= ALL_CHARACTERS:
            kept.append(example)
    return kept
