"""Draws and asks. All text passes through `visible`, and none of it is read as markup."""

import json
import re
import select
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

WIDEST = 110  # Longer lines are hard to read.
# Control characters but for tab and line feed, those that reorder text, and halves of characters.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def plain(text: str, style: str = "") -> Text:
    return Text(visible(text), style)


def grid(rows: Iterable[Sequence[str | Text]], *styles: str, indent: int = 0) -> Table:
    """One column for each style."""
    table = Table.grid(padding=(0, 2))
    for style in ("",) * bool(indent) + styles:
        table.add_column(style=style, overflow="fold")
    for row in rows:
        cells = [cell if isinstance(cell, Text) else plain(cell) for cell in row]
        table.add_row(*[""] * bool(indent), *cells)
    return table


def facts(pairs: Iterable[tuple[str, str]]) -> Table:
    return grid(pairs, "bold", "")


def figures(rows: Sequence[Sequence[str]]) -> Table:
    return grid([[plain(cell, "bold") for cell in rows[0]], *rows[1:]], *[""] * len(rows[0]))


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


class Screen:
    """With `json`, standard output is kept for the one object. `asks` allows questions besides the cards."""

    def __init__(self, *, json: bool = False, asks: bool = False) -> None:
        self.json = json
        self.console = Console(stderr=json, markup=False, emoji=False, highlight=False)
        self.has_keyboard = sys.stdin is not None and sys.stdin.isatty()
        self.asks = asks and self.has_keyboard and not json

    @property
    def has_colour(self) -> bool:
        return self.console.color_system is not None and not self.console.no_color

    def show(self, *parts: RenderableType) -> None:
        """A paragraph."""
        self.console.print()
        for part in parts:
            self.console.print(plain(part) if isinstance(part, str) else part, width=WIDEST)

    def say(self, text: str, style: str = "") -> None:
        """A line that stays whole, so that a command or a path in it can be copied."""
        self.console.print(plain(text, style), soft_wrap=True)

    def ask(self, question: str) -> str | None:
        """A line from the keyboard or a pipe. None at the end of input."""
        self.console.print(plain(f"{question} ", "bold"), end="", soft_wrap=True)
        line = sys.stdin.readline() if sys.stdin else ""
        if not (self.has_keyboard and line):
            self.say(line.strip())
        return line.strip() if line else None

    def ask_text(self, question: str) -> str:
        """A pipe gives one line. A keyboard may paste several, which must not be taken for keys."""
        if not self.has_keyboard:
            return self.ask(question) or ""
        self.say(f"{question} (end with an empty line)", "bold")
        lines = []
        while (line := sys.stdin.readline()).strip() or (line and _is_pasting()):
            lines.append(line)
        return "".join(lines).strip()

    def confirm(self, question: str, *, default: bool, unasked: bool) -> bool:
        """`default` is what Enter means, and `unasked` holds where no question may be put."""
        answers = {"": default, "y": True, "yes": True, "n": False, "no": False}
        while self.asks:
            answer = self.ask(f"{question} [{'Y/n' if default else 'y/N'}]")
            if answer is None or answer.lower() in answers:
                return answer is not None and answers[answer.lower()]
        return unasked


def _is_pasting() -> bool:
    with suppress(OSError):  # Windows cannot tell.
        return bool(select.select([sys.stdin], [], [], 0.05)[0])
    return False
