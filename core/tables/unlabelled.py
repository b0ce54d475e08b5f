"""Reads new rows for a finished prompt to label."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.errors import InputError
from core.rows import Row
from core.tables.columns import ColumnsUnclear, chosen, describe, listing, named
from core.tables.formats import open_source
from core.tables.layout import find_layout
from core.tables.names import name_key
from core.tables.profile import Profile
from core.tables.records import Column, Record, is_blank
from core.tables.roles import guess_inputs
from core.tables.sieve import input_text


@dataclass(frozen=True)
class Sheet:
    columns: tuple[Column, ...]
    input_columns: tuple[Column, ...]
    rows: list[Row]
    note: str = ""  # Which sheet was read, where the workbook has several.


def read_unlabelled(raw: bytes, name: str, *, expected: Sequence[Column], inputs: Sequence[str] = ()) -> Sheet:
    """`expected` are the run's input columns, and `inputs` the person's own choice of this file's."""
    wanted = {name_key(column) for column in [*expected, *inputs] if isinstance(column, str) and not column.isdigit()}
    source = open_source(raw, name, wanted, one_column=len(expected) == 1)
    layout = find_layout(source, wanted)
    texts = chosen(layout.profiles, inputs) or _match(layout.profiles, expected)
    if len(texts) != len(expected):
        message = (
            f"The prompt needs a column for each of its inputs ({', '.join(map(describe, expected))}), but the texts "
            f"here are in {listing(texts)}. Give the columns the same names, or choose the input columns."
        )
        raise ColumnsUnclear(message, layout.columns) if len(layout.columns) > len(expected) else InputError(message)
    records = (record for record in source.records() if record.number > layout.header.number)
    longest = max(texts, key=lambda p: p.length)
    rows = [_row(record, len(layout.columns), texts, longest.position) for record in records]
    return Sheet(layout.columns, tuple(p.column for p in texts), rows, source.note)


def _match(profiles: list[Profile], expected: Sequence[Column]) -> list[Profile]:
    """By name, and where a name is missing, the remaining texts in the file's order."""
    matches = [named(profiles, column) if isinstance(column, str) else None for column in expected]
    found = [p for p in matches if p]
    rest = [p for p in profiles if p not in found]
    if len(found) == len(expected) or not rest:
        return found
    filled = [p for p in rest if p.values]
    spare = filled if len(filled) == len(expected) == 1 else guess_inputs(rest, None)
    if len(found) + len(spare) != len(expected):
        return found + spare
    return [match or spare.pop(0) for match in matches]


def _row(record: Record, width: int, texts: list[Profile], longest: int) -> Row:
    cells = record.cells
    if not is_blank(cells[width:]):  # Every row must be kept, and an unquoted comma is most likely in the text.
        end = longest + len(cells) - width + 1
        cells = [*cells[:longest], ", ".join(cells[longest:end]), *cells[end:]]
    cells = (cells + [""] * width)[:width]
    inputs = tuple("" if record.fault else input_text(cells[p.position]) for p in texts)
    return Row(record.number, inputs, "", tuple(cells))
