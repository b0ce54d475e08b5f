"""Merges the rows that several annotators gave one input."""

from collections import Counter

from core.rows import Row, input_key
from core.tables.records import LeftOut


def merge(rows: list[Row]) -> tuple[list[Row], list[LeftOut]]:
    """One row for each input, with its most common label, and the rows on which the annotators tied."""
    first: dict[str, Row] = {}
    repeated: dict[str, list[Row]] = {}
    for row in rows:
        key = input_key(row.inputs)
        if (earlier := first.setdefault(key, row)) is not row:
            repeated.setdefault(key, [earlier]).append(row)
    ties = []
    for key, group in repeated.items():
        (label, most), *others = Counter(row.label for row in group).most_common(2)
        if others and others[0][1] == most:
            reason = f"the same input has a tie between the labels “{label}” and “{others[0][0]}”"
            ties += [LeftOut(row.number, reason) for row in group]
            del first[key]
        else:
            first[key] = next(row for row in group if row.label == label)
    return list(first.values()), ties
