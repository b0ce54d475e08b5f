"""Sorts records into usable rows, and rows left out with a reason."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from core.errors import InputError
from core.rows import Row
from core.tables.columns import describe
from core.tables.labels import label_key, missing_markers, not_one_label, spelling
from core.tables.layout import Layout
from core.tables.limits import MAX_INPUT, MAX_LABELS
from core.tables.profile import Profile
from core.tables.records import LeftOut, Record, is_blank

TOTAL = re.compile(r"(grand )?totals?:?|sum|summe|gesamt|итого|合计|合計", re.IGNORECASE)


def input_text(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip().replace("\r\n", "\n"))


class Sieve:
    def __init__(self, layout: Layout, inputs: Sequence[Profile], label: Profile) -> None:
        self.header = layout.header
        self.width = len(layout.columns)
        # A sound row reaches the last column that is nearly always filled, and ends by the last one in use.
        self.fewest = 1 + max((p.position for p in layout.profiles if p.fill > 0.9), default=0)
        self.most = 1 + max((p.position for p in layout.profiles if p.fill > 0.1 or p.column != p.position), default=0)
        self.inputs = [p.position for p in inputs]
        self.label = label
        self.read_label = lru_cache(4 * MAX_LABELS)(self._read_label)

    def sift(self, records: Iterable[Record]) -> tuple[list[Row], list[LeftOut]]:
        rows: list[Row] = []
        left_out: list[LeftOut] = []
        keys: set[str] = set()
        for record in records:
            if record.number <= self.header.number:
                # A title is no row, but anything that might be one is listed.
                if record.number < self.header.number and sum(map(bool, record.cells)) >= max(self.fewest, 2):
                    left_out.append(LeftOut(record.number, "above the header"))
            elif isinstance(row := self._row(record), str):
                left_out.append(LeftOut(record.number, row))
            else:
                rows.append(row)
                keys.add(self.read_label(row.label)[1])
                if len(keys) > MAX_LABELS:
                    raise InputError(
                        f"There are over {MAX_LABELS} labels in {describe(self.label.column)}, which is the limit. "
                        "Merge rare labels, or choose another label column."
                    )
        return _settle_labels(rows, left_out)

    def _read_label(self, cell: str) -> tuple[str, str, str]:
        """Its spelling, its key and the reason why it is no label."""
        label = spelling(cell)
        return label, label_key(cell), not_one_label(label, self.label.counts) if label else "no label"

    def _row(self, record: Record) -> Row | str:
        """The row, or the reason for leaving it out."""
        number, cells, fault = record
        if fault:
            return fault
        if cells == self.header.cells:
            return "repeats the header"
        count = len(cells)
        if count != self.width:
            if not is_blank(cells[self.width :]):
                return self._ragged(count)
            cells = (cells + [""] * self.width)[: self.width]
        label, key, fault = self.read_label(cells[self.label.position])
        if fault:
            return fault
        if self.label.counts[key] < 2:  # A label seen nowhere else may be a piece of something else.
            if count < self.fewest or not is_blank(cells[self.most :]):
                return self._ragged(count)
            if label.isdigit() and TOTAL.fullmatch(cells[0].strip()):
                return "a row of totals"
        inputs = tuple([input_text(cells[at]) for at in self.inputs])
        if not (length := sum(map(len, inputs))):
            return "no input"
        if length > MAX_INPUT:
            return f"the input is longer than {MAX_INPUT:,} characters"
        return Row(number, inputs, label, tuple(cells))

    def _ragged(self, count: int) -> str:
        return f"{count} cells where the table has {self.most}; look for a stray separator or quote"


def _settle_labels(rows: list[Row], left_out: list[LeftOut]) -> tuple[list[Row], list[LeftOut]]:
    """Gives each label its most common spelling, and drops what only marks a missing label."""
    spellings = Counter(row.label for row in rows)
    counts: Counter[str] = Counter()
    usual: dict[str, str] = {}
    for label, count in spellings.most_common():
        counts[label_key(label)] += count
        usual.setdefault(label_key(label), label)
    missing = missing_markers(counts)
    final = {label: usual[key] for label in spellings if (key := label_key(label)) not in missing}
    left_out += [LeftOut(row.number, f"no label, only “{row.label}”") for row in rows if row.label not in final]
    kept = (row for row in rows if row.label in final)
    return [row if final[row.label] == row.label else row._replace(label=final[row.label]) for row in kept], left_out
