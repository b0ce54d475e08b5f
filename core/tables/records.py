"""What every format is turned into, before any cell has a meaning."""

import io
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

Column = str | int  # The header's text, or the position from 0 where there is none.


class LeftOut(NamedTuple):
    number: int
    reason: str


class Record(NamedTuple):
    number: int
    cells: list[str]
    fault: str = ""  # Why it could not be split into cells.


class Source(NamedTuple):
    """A file's records, without the blank ones. They can be read twice, so a refusal need not hold them all."""

    records: Callable[[], Iterator[Record]]
    keys: Collection[str] | None = None  # JSON names its own columns. Complete once every record has been read.
    note: str = ""


def lines_of(utf8: bytes) -> Iterator[str]:
    """Unlike `str.splitlines`, this is lazy and breaks only where an editor does."""
    return io.TextIOWrapper(io.BytesIO(utf8), encoding="utf-8")


def is_blank(cells: list[str]) -> bool:
    return not any(map(str.strip, cells))
