"""A labelled row."""

import re
from typing import NamedTuple

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")  # Chinese and Japanese put no space between words.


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


def is_quoted(row: Row, words: str) -> bool:
    """Whether a prompt, given as `words_of(prompt)`, holds this row's whole input."""
    parts = [part for part in map(words_of, row.inputs) if part.strip()]
    return bool(parts) and all(part in words for part in parts)
