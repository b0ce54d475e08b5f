"""Reads a table of inputs and labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from core.errors import InputError
from core.rows import Row
from core.tables.columns import chosen, describe
from core.tables.formats import open_source
from core.tables.labels import SEVERAL, SPANS
from core.tables.layout import find_layout
from core.tables.names import LABEL_NAMES, name_key
from core.tables.records import Column, LeftOut
from core.tables.roles import guess_inputs, guess_label
from core.tables.sieve import Sieve
from core.tables.votes import merge


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    input_columns: tuple[Column, ...]
    label_column: Column
    rows: list[Row]  # One for each input.
    usable_rows: int  # This and the label counts are from before equal inputs were merged.
    label_counts: dict[str, int]
    left_out: list[LeftOut]
    note: str = ""  # Which sheet was read, where the workbook has several.


def read_table(
    raw: bytes, name: str, *, inputs: Sequence[str] = (), label: str | None = None, placeholders: Sequence[str] = ()
) -> Table:
    """`inputs` and `label` are the person's own choice of columns, and `placeholders` are the seed prompt's."""
    label_names = {name_key(label)} if label else LABEL_NAMES
    source = open_source(raw, name, label_names)
    layout = find_layout(source, {*label_names, *map(name_key, [*inputs, *placeholders])})
    profiles = layout.profiles
    if len(profiles) < 2:
        raise InputError(
            "The file has only one column, so it is not a table of texts and labels. "
            "Put each row's label in a second column, and save it as CSV, TSV, xlsx or JSONL."
        )
    texts = chosen(profiles, inputs)
    labels = chosen(profiles, [label])[0] if label else guess_label(profiles, texts, placeholders)
    if labels in texts:
        raise InputError(f"The label, {describe(labels.column)}, cannot be an input too. Choose different columns.")
    texts = texts or guess_inputs(profiles, labels, placeholders)

    usable, left_out = Sieve(layout, texts, labels).sift(source.records())
    counts = Counter(row.label for row in usable)
    _check_usable(counts, left_out, labels.column)
    rows, ties = merge(usable)
    if len({row.label for row in rows}) < 2:
        raise InputError(
            "Fewer than two labels are left once rows with equal inputs are merged. "
            "Choose another input column, or add rows with different texts."
        )
    return Table(
        columns=layout.columns,
        input_columns=tuple(p.column for p in texts),
        label_column=labels.column,
        rows=rows,
        usable_rows=len(usable),
        label_counts=dict(counts.most_common()),
        left_out=sorted(left_out + ties),
        note=source.note,
    )


def _check_usable(counts: Counter[str], left_out: list[LeftOut], column: Column) -> None:
    reasons = Counter(row.reason for row in left_out)
    where = describe(column)
    if (reasons[SPANS] + reasons[SEVERAL]) * 9 > counts.total():  # A few such rows are slips. A tenth is the task.
        number = next(row.number for row in left_out if row.reason in (SPANS, SEVERAL))
        kind = "span annotations" if reasons[SPANS] else "multi-label annotations"
        raise InputError(
            f"The labels in {where} are {kind}, as in row {number}, and each row needs exactly one label. "
            "Export one label for each whole text, or choose another label column."
        )
    if not counts:
        reason = reasons.most_common(1)[0][0]
        raise InputError(
            f"No row can be used with {where} as the label. The usual reason: {reason}. "
            "Correct the rows, or choose other columns."
        )
    if len(counts) == 1:
        raise InputError(
            f"There is only one label in {where}, “{next(iter(counts))[:60]}”, and at least two are needed. "
            "Add rows with other labels, or choose another label column."
        )
    if len(counts) == counts.total() >= 20:
        raise InputError(f"Every row has a different value in {where}, so these are not labels. Choose another column.")
