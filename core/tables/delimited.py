"""CSV and its relatives. A quote that was never closed costs at most its own row."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from core.errors import InputError
from core.tables.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS, check_area, too_many_rows
from core.tables.names import name_key
from core.tables.records import Record, Source, is_blank, lines_of

SEPARATORS = "\t;|,"  # Rarest in prose first, which settles ties.
NO_SEPARATOR = "\x1f"
SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
QUOTED = re.compile(r'"[^"]*"')
HEAD = 200_000  # Bytes from which the dialect is chosen.
MAX_LINES = 4 * MAX_ROWS  # Bounds the time spent on blank rows, and on lines that are read again.

csv.field_size_limit(MAX_BYTES)


@dataclass(frozen=True)
class Dialect:
    separator: str
    escape: str | None = None
    width: int = 1
    fit: float = 0  # The share of rows that have that width.
    repeated: frozenset[tuple[int, str]] = frozenset()  # Values that recur in a column, as labels do.

    def reader(self, lines: Iterator[str], *, strict: bool = True) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.separator, escapechar=self.escape, skipinitialspace=True, strict=strict)

    def split(self, line: str) -> list[str]:
        """Reads one line whose quotes do not pair up."""
        cells = [cell.strip() for cell in line.split(self.separator)]
        if len(cells) != self.width:
            return next(self.reader(iter([line.rstrip("\n")]), strict=False), [])
        all_quoted = all(cell[:1] == cell[-1:] == '"' for cell in cells)
        return [cell[1:-1] if all_quoted or QUOTED.fullmatch(cell) else cell for cell in cells]

    def is_row(self, line: str) -> bool:
        cells = [cell.strip() for cell in line.split(self.separator)]
        return len(cells) == self.width and not self.repeated.isdisjoint(enumerate(cells))


def open_delimited(text: str, wanted: Collection[str], *, one_column: bool) -> Source:
    declared = SEP_LINE.match(text)
    utf8 = text[declared.end() if declared else 0 :].encode(errors="replace")
    head = utf8[:HEAD]
    escapes = (None, "\\") if b"\\" in head else (None,)  # MySQL writes \" where others write "".
    separators = declared[1] if declared and declared[1] not in '"\\' else SEPARATORS
    dialect = max((_measure(head, s, escape) for s in separators for escape in escapes), key=lambda d: d.fit)
    if not dialect.fit or (one_column and not declared and _is_prose(head, dialect, wanted)):
        dialect = Dialect(NO_SEPARATOR)
    return Source(lambda: _records(utf8, dialect))


def _first_lines(head: bytes) -> Iterator[str]:
    return lines_of(head.decode(errors="ignore").encode())  # The cut may have split a character.


def _measure(head: bytes, separator: str, escape: str | None) -> Dialect:
    reader = Dialect(separator, escape).reader(_first_lines(head))
    rows: list[list[str]] = []
    broken = 0
    for _ in range(2000):
        try:
            rows.append(next(reader))
        except csv.Error:
            broken += 1
        except StopIteration:
            break
    if broken > len(rows):  # Quotes mean nothing here, or the separator is wrong. Either way, judge by lines.
        rows, broken = [line.split(separator) for line in islice(_first_lines(head), 2000)], len(rows) + broken
    rows = [row for row in rows if not is_blank(row)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths or widths.total() * 3 < len(rows):
        return Dialect(separator)
    width, count = widths.most_common(1)[0]
    values = Counter((at, cell.strip()) for row in rows for at, cell in enumerate(row[:50]) if cell.strip())
    repeated = frozenset(value for value, times in values.items() if times > 1)
    return Dialect(separator, escape, width, count / (len(rows) + broken), repeated)


def _is_prose(head: bytes, dialect: Dialect, wanted: Collection[str]) -> bool:
    """Whether the separators are only the punctuation of a list of texts."""
    rows = [row for row in islice(csv.reader(_first_lines(head), delimiter=dialect.separator), 200) if row]
    for row in rows[:10]:
        if any(name_key(cell) in wanted for cell in row):
            return len(row) == 1
    spaced = [cell.startswith(" ") for row in rows for cell in row[1:]]
    return dialect.fit < 0.7 or sum(spaced) > len(spaced) / 2


def _records(utf8: bytes, dialect: Dialect) -> Iterator[Record]:
    lines = lines_of(utf8)
    taken: list[str] = []  # The lines of the record being read.
    returned: list[str] = []  # Lines to read again, last first.

    def feed() -> Iterator[str]:
        while line := returned.pop() if returned else next(lines, ""):
            if len(line) > 5_000_000:  # Splitting it could take all memory.
                check_area(1, line.count(dialect.separator))
            taken.append(line)
            yield line

    reader = dialect.reader(feed())
    reread = 0
    for number in range(1, MAX_LINES):
        taken.clear()
        try:
            cells = next(reader)
            # Two stray quotes can pair up into valid CSV that hides the rows between them.
            broken = len(taken) > 1 and all(dialect.is_row(line) for line in taken if line.strip())
        except csv.Error:
            broken = True
        except StopIteration:
            return
        if broken:
            reread += len(taken) - 1
            if reread > 3 * MAX_LINES:
                raise InputError(f"Quotes do not pair up around row {number:,}. Export the file again as CSV or xlsx.")
            cells = dialect.split(taken[0])
            returned.extend(reversed(taken[1:]))
            reader = dialect.reader(feed())
        if len(cells) > MAX_COLUMNS and not is_blank(cells[MAX_COLUMNS:]):
            check_area(number, len(cells))
        if not is_blank(cells):
            yield Record(number, cells)
    raise too_many_rows()
