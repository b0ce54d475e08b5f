"""CSV that a spreadsheet opens as text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from core.tables.records import Column

FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:[.,][0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?%?")


def write_csv(header: Sequence[Column], rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO(newline="")
    writer = csv.writer(text)
    writer.writerow(_defuse(str(column)) for column in header)
    writer.writerows(map(_defuse, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")  # Without the mark, Excel assumes a legacy encoding.


def _defuse(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) and not NUMBER.fullmatch(cell) else cell
