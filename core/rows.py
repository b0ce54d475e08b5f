"""A labelled row."""

from typing import NamedTuple


class Row(NamedTuple):
    number: int  # As the person's spreadsheet or editor counts it, from 1.
    inputs: tuple[str, ...]
    label: str
    cells: tuple[str, ...] = ()  # The whole row, so that exports keep the person's own columns.

    @property
    def text(self) -> str:
        return "\n".join(self.inputs)


def input_key(inputs: tuple[str, ...]) -> str:
    """Inputs that differ only in case or spacing count as equal."""
    return " ".join("\n".join(inputs).casefold().split())
