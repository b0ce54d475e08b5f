"""Finds where a seed wants its row, and which inputs go into each place."""

import re
from collections.abc import Mapping, Sequence

from core.errors import InputError
from core.labels import ANSWER_NAMES

_NAME = r"([^\W\d][\w .-]{0,40}?)"
# Jinja, Mustache, JavaScript, printf and the like. Nobody writes these by accident.
_SURE = re.compile(
    rf"\{{\{{\{{\s*{_NAME}\s*\}}\}}\}}|\{{\{{\s*\$?{_NAME}\s*(?:\|[^{{}}\n]*)?\}}\}}|\$\{{{_NAME}\}}|\{{\${_NAME}\}}"
    rf"|%\({_NAME}\)s"
)
_SINGLE = re.compile(rf"\{{{_NAME}\}}")
# These are also headings, prices and redactions, so they count only under a column's name or a usual one.
_LOOSE = re.compile(rf"<<{_NAME}>>|\[\[{_NAME}\]\]|\[(?:INSERT )?([A-Z_ ]+?)(?: HERE)?\]|\$([^\W\d]\w*)")
_USUAL = ("text", "input", "message", "ticket")
_ONLY_ANSWERS = set(ANSWER_NAMES) - {"answer"}  # An answer can be an input too, as when it is graded.


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.rpartition(".")[2].casefold())


def find(text: str) -> dict[str, str]:
    """Each placeholder as written, and its name."""
    single = _named(_SINGLE, text).items()
    return _named(_SURE, text) or {
        mark: name for mark, name in single if plain(name) not in _ONLY_ANSWERS and " or " not in name
    }


def match(text: str, columns: Sequence[str | int], labels: Sequence[str]) -> dict[str, tuple[int, ...]]:
    """Which inputs fill each placeholder."""
    places = {plain(str(column)): place for place, column in enumerate(columns)}
    names = _for_rows(text, places, labels)
    matched = {mark: (places[plain(name)],) for mark, name in names.items() if plain(name) in places}
    if matched:  # Beside a real placeholder, other words in single braces are only words.
        names = {mark: name for mark, name in names.items() if mark in matched or not _SINGLE.fullmatch(mark)}
    different = list(dict.fromkeys(names.values()))
    if len(different) <= 1:
        return dict.fromkeys(names, tuple(range(len(columns))))
    if len(different) == len(columns) and all(isinstance(column, int) for column in columns):
        return {mark: (different.index(name),) for mark, name in names.items()}
    if len(matched) < len(names) or len(set(matched.values())) < len(columns):
        raise InputError(
            f"The prompt's placeholders ({', '.join(names)}) do not match the input columns "
            f"({', '.join(map(str, columns))}). Name a column after each placeholder, or write fixed values into the "
            "prompt in place of those that no column fills."
        )
    return dict(matched)


def _for_rows(text: str, places: Mapping[str, int], labels: Sequence[str]) -> dict[str, str]:
    """Without the braces that only show what an answer looks like."""
    answers = {*ANSWER_NAMES, "result", "topic", *map(plain, labels)} - {*places, *_USUAL}
    names = {mark: name for mark, name in find(text).items() if plain(name) not in answers}
    return names or {mark: name for mark, name in _named(_LOOSE, text).items() if plain(name) in (*places, *_USUAL)}


def _named(pattern: re.Pattern[str], text: str) -> dict[str, str]:
    return {found[0]: found[found.lastindex or 0] for found in pattern.finditer(text)}
