"""A labelled row."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")  # Chinese and Japanese put no space between words.
OPENING = 300  # Characters. A prompt's examples are often cut short.
MOST_ALIKE = 3  # An opening that more rows share is a template, and gives away none of them.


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


def words_of(text: str) -> str:
    """A text's words alone, padded so that `in` matches whole words whatever quotes or escapes surround them."""
    return " " + " ".join(_WORD.findall(text.replace("\\n", " ").casefold())) + " "


def quoted_rows(rows: Iterable[Row], prompt: str) -> set[int]:
    """The numbers of the rows whose whole input the prompt holds, or a long opening that sets them apart."""
    words, by_opening = words_of(prompt), defaultdict(list)
    for row in rows:
        by_opening[tuple(map(_opening, row.inputs))].append(row)

    def holds(inputs: Iterable[str]) -> bool:
        parts = [part for part in inputs if part.strip()]
        return bool(parts) and all(part in words for part in parts)

    return {
        row.number
        for opening, alike in by_opening.items()
        if holds(opening)
        for row in alike
        if len(alike) <= MOST_ALIKE or holds(map(words_of, row.inputs))
    }


def _opening(text: str) -> str:
    return words_of(text) if len(text) <= OPENING else words_of(text[:OPENING]).rstrip()  # It may end inside a word.
