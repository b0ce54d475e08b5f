"""What both faces say about a table, as plain text. It imports little, so that a preview is quick."""

import re
from collections import defaultdict
from collections.abc import Iterable

from core.tables import Table
from core.text import clip, counted

Fact = tuple[str, str]


def column_name(column: str | int) -> str:
    return column if isinstance(column, str) else f"column {column}"


def has_numeric_labels(table: Table) -> bool:
    return all(re.fullmatch(r"-?[\d.]+", label) for label in table.label_counts)


def table_facts(table: Table) -> list[Fact]:
    counts = [f"{clip(label, 40)} {count:,}" for label, count in table.label_counts.items()]
    rows = counted(table.usable_rows, "usable row")
    if len(table.rows) < table.usable_rows:
        rows += f", {len(table.rows):,} once equal inputs are merged"
    facts = [
        ("Input", ", ".join(map(column_name, table.input_columns))),
        ("Label", column_name(table.label_column)),
        ("Rows", f"{rows}. {table.note}" if table.note else rows),
        (counted(len(counts), "label"), _some(counts, 15)),
        *((f"Row {row.number}", f"{clip(' '.join(row.text.split()), 140)} → {row.label}") for row in table.rows[:3]),
    ]
    reasons = defaultdict(list)
    for number, reason in table.left_out:
        reasons[reason].append(str(number))
    lines = [f"{reason}: row{'s' * (len(numbers) > 1)} {_some(numbers, 12)}" for reason, numbers in reasons.items()]
    return [*facts, ("Left out", _some(lines, 8, "\n") or "none")]


def _some(items: Iterable[str], most: int, joint: str = ", ") -> str:
    listed = list(items)
    return joint.join(listed[:most]) + (f"{joint}and {len(listed) - most:,} more" if len(listed) > most else "")
