"""Finds where in a file the table starts, and what its columns are called."""

import heapq
import random
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from core.errors import InputError
from core.tables.header import find_header
from core.tables.limits import MAX_ROWS, check_area, check_rows, too_many_rows
from core.tables.profile import Profile
from core.tables.records import Column, Record, Source

TOP = 30  # Rows in which the header may stand.
SAMPLE = 1000  # Rows from which the columns are judged.


@dataclass(frozen=True)
class Layout:
    columns: tuple[Column, ...]
    header: Record  # Row 0, with no cells, where the file has none.
    profiles: list[Profile]


def find_layout(source: Source, wanted: Collection[str]) -> Layout:
    records = source.records()
    top = list(islice(records, TOP))
    rest, count = _sample(records)
    if not top:
        raise InputError("The file is empty. Send a table with one example in each row.")
    sample = [record for record in top + rest if not record.fault]
    if not sample:
        raise InputError("The file holds no table. Write one JSON object on each line, with a text and a label.")
    if source.keys is None:
        width = Counter(len(record.cells) for record in sample).most_common(1)[0][0]
        check_area(count, width)
        header = find_header(top, sample, width, wanted)
    else:
        header = Record(0, list(source.keys))
    rows = [record.cells for record in sample if record.number > header.number and record.cells != header.cells]
    if not rows:
        raise InputError("The file has a header but no rows. Add one example in each row below it.")
    columns = _columns(header.cells, rows)
    count += sum(record.number > header.number for record in top)
    check_rows(count)
    check_area(count, len(columns))
    rows = [row for row in rows if not any(row[len(columns) :])] or rows
    return Layout(columns, header, [Profile(at, column, rows) for at, column in enumerate(columns)])


def _sample(records: Iterator[Record]) -> tuple[list[Record], int]:
    """Draws from the whole file, since its first rows may all have one label. Also counts the records."""
    count = 0
    draw = random.Random(0).random

    def lot(_: Record) -> float:
        nonlocal count
        count += 1
        if count > MAX_ROWS:
            raise too_many_rows()
        return draw()

    return heapq.nsmallest(SAMPLE, records, key=lot), count


def _columns(header: list[str], rows: list[list[str]]) -> tuple[Column, ...]:
    width, count = Counter(map(len, rows)).most_common(1)[0]
    names = [" ".join(cell.split()) for cell in header]
    if not names or (width > len(names) and count == len(rows)):
        numbered = width == len(names) + 1 and len({row[0] for row in rows if row[0].isdigit()}) == len(rows)
        names = ["", *names] if numbered else names + [""] * (width - len(names))  # R gives row numbers no header.
    columns: list[Column] = []
    for at, name in enumerate(names):
        columns.append(name if name and name not in columns else at)
    return tuple(columns)
