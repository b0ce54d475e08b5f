"""The seeded, stratified split into train, validation and test rows."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from core.errors import InputError
from core.rows import Row, input_key, quoted_rows
from core.scores import Metric

Part = Literal["train", "validation", "test"]
SHARES: dict[Part, float] = {"train": 0.40, "test": 0.27, "validation": 0.33}
MOST_ROWS = 2000
FEWEST_ROWS = 20
FOLD_BELOW = 30  # Validation rows. With fewer, the train and validation rows take turns as folds.
FOLDS = 3
LABELS_AT_ONCE = 10
GOLDEN = 0.618034  # Its multiples spread evenly between 0 and 1.


@dataclass(frozen=True)
class Split:
    """Each part is ordered so that any prefix of it is stratified."""

    train: list[Row]
    validation: list[Row]
    test: list[Row]

    @property
    def uses_folds(self) -> bool:
        return len(self.validation) < FOLD_BELOW

    def for_round(self, number: int, metric: Metric = "macro-f1") -> tuple[list[Row], list[Row]]:
        """The rows to learn from and the rows to rank on."""
        if not self.uses_folds:
            return self.train, self.validation
        groups = by_label(self.train + self.validation).values()
        lone = [group[0] for group in groups if len(group) == 1]  # Nothing could teach its label while it is ranked.
        pool = [row for group in groups if len(group) > 1 for row in group]
        turn = (number - 1) % FOLDS
        ranking = (row for place, row in enumerate(pool) if place % FOLDS != turn)
        return stratified(lone + pool[turn::FOLDS]), stratified(ranking, metric)


def digest(row: Row) -> str:
    return hashlib.sha256(input_key(row.inputs).encode(errors="replace")).hexdigest()[:32]


def stratified(rows: Iterable[Row], metric: Metric = "macro-f1") -> list[Row]:
    """Ordered so that any prefix has the labels in proportion.

    Macro-F1 is blind to a label with no row, so there each label's first row comes early. Past the first few, those
    take turns with the other rows, or many rare labels would crowd out a common one.
    """
    groups = sorted(by_label(rows).values(), key=len, reverse=True)
    total = sum(map(len, groups))

    def place(rank: int, index: int) -> float:
        if metric != "macro-f1":  # Each label starts at another point, or all the rare ones would come together.
            return (index + (0.5 + rank * GOLDEN) % 1) / len(groups[rank])
        return index / len(groups[rank]) if index else max(rank - LABELS_AT_ONCE, 0) / total

    places = ((place(rank, index), rank, row) for rank, group in enumerate(groups) for index, row in enumerate(group))
    return [row for _, _, row in sorted(places)]


def by_label(rows: Iterable[Row]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.label].append(row)
    return dict(sorted(groups.items()))


def sample(rows: Sequence[Row], seed: int, metric: Metric = "macro-f1") -> list[Row]:
    """Shuffle by content, so that the order of the file changes nothing, and keep at most `MOST_ROWS` by label."""
    salt = str(seed).encode()
    fewest = 2 * len(SHARES) if metric == "macro-f1" else 1  # The other metrics need the table's proportions.
    kept: list[Row] = []
    for group in by_label(rows).values():
        group.sort(key=lambda row: hashlib.sha1(salt + row.text.encode(errors="replace")).digest())
        kept += group[: max(len(group) * MOST_ROWS // len(rows), fewest)]
    return kept


def split(rows: Sequence[Row], prompt: str, inherited: Mapping[str, Part], metric: Metric = "macro-f1") -> Split:
    """Deal out sampled rows. `inherited` gives the parts that earlier runs chose, by `digest`."""
    if len(rows) < FEWEST_ROWS:
        raise InputError(
            f"The table has {len(rows)} different usable rows, and a run needs at least {FEWEST_ROWS}. "
            "Label more rows: 200 or more give a test worth trusting."
        )
    quoted = quoted_rows(rows, prompt)
    parts: dict[Part, list[Row]] = {part: [] for part in SHARES}
    for group in by_label(rows).values():
        fixed = ["train" if row.number in quoted else inherited.get(digest(row)) for row in group]
        dealt = Counter(part for part in fixed if part)
        for row, part in zip(group, fixed, strict=True):
            if part is None:
                part = min(SHARES, key=lambda name: (dealt[name] + 0.5) / SHARES[name])
                dealt[part] += 1
            parts[part].append(row)
    if min(len(parts["validation"]), len(parts["test"])) < 4:
        raise InputError(
            "Too few rows are left to rank and test on: most labels have fewer than three rows, or the prompt quotes "
            "the rows. Check the label column, or label more rows."
        )
    return Split(stratified(parts["train"]), stratified(parts["validation"], metric), stratified(parts["test"], metric))
