"""Looks columns up by what people call them, and names them in messages."""

from collections.abc import Iterable, Sequence

from core.errors import InputError
from core.tables.names import name_key
from core.tables.profile import Profile
from core.tables.records import Column


class ColumnsUnclear(InputError):
    """Two readings are equally likely, so the person must choose from `columns`, which are all of the file's."""

    def __init__(self, message: str, columns: tuple[Column, ...] = ()) -> None:
        super().__init__(message)
        self.columns = columns


def describe(column: Column) -> str:
    return f"“{column[:60]}”" if isinstance(column, str) else f"column {column}"


def listing(profiles: Sequence[Profile]) -> str:
    return ", ".join(describe(p.column) for p in profiles[:20]) + (" and more" if len(profiles) > 20 else "")


def unclear(role: str, candidates: Sequence[Profile], profiles: Sequence[Profile]) -> ColumnsUnclear:
    message = f"More than one column could be the {role}: {listing(candidates)}. Choose the {role} column."
    return ColumnsUnclear(message, tuple(p.column for p in profiles))


def named(profiles: Sequence[Profile], name: str) -> Profile | None:
    matches = [p for p in profiles if isinstance(p.column, str) and name_key(p.column) == name_key(name)]
    return min(matches, key=lambda p: p.column != name.strip(), default=None)


def chosen(profiles: Sequence[Profile], names: Iterable[str]) -> list[Profile]:
    """The columns that the person asked for, by header or by position."""
    positions = {str(p.position): p for p in profiles}
    found = []
    for name in names:
        if not (profile := named(profiles, name) or positions.get(name.strip())):
            raise InputError(f"The file has no column “{name}”. Choose from {listing(profiles)}.")
        found.append(profile)
    return list(dict.fromkeys(found))
