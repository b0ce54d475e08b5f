"""Finds the label in a model's reply."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

_WRAPPING = " \t\r\"'`*_“”‘’«»「」[]()<>{}"
_ENDING = ".!,;:。！，"
_MARKER = re.compile(r"\b(?:answer|label|category|class|classification|verdict)\b[*_\"']*\s*(?:[:=：]|is\b:?)", re.I)
_NEGATION = re.compile(r"(?:\b(?:not|non|no|never|neither|nor|than)|n['’]t|不是?|非)[\s\"'`*]*(?:an? )?$", re.I)
_CLAUSE_END = re.compile(r"[.,:;!](?:\s|$)|[。，：]|\s[-–—(]")
_LETTER = r"[^\W\u3040-\u9fff]"  # Chinese and Japanese put no space between words.


def without_thoughts(reply: str) -> str:
    return reply.rpartition("</think>")[2].partition("<think>")[0].strip()


def json_objects(text: str) -> Iterator[dict[str, Any]]:
    """Each outermost JSON object in a text, whatever prose or code fence surrounds it."""
    decoder, start = json.JSONDecoder(strict=False), text.find("{")
    while start >= 0:
        try:
            found, end = decoder.raw_decode(text, start)
            yield found
        except (ValueError, RecursionError):
            end = start + 1
        start = text.find("{", end)


class LabelReader:
    """With a `field`, only that field of a JSON answer counts, as in the owner's own code."""

    def __init__(self, labels: Sequence[str], field: str | None = None) -> None:
        self._field = field
        self._known = {_spaced(label): label for label in labels} | {label.casefold(): label for label in labels}
        longest_first = sorted(labels, key=len, reverse=True)
        self._mention = re.compile("|".join(map(_pattern, longest_first)), re.I)

    def read(self, reply: str) -> str | None:
        text = without_thoughts(reply)
        if self._field is None and (label := self._exact(text)):
            return label
        for answer in reversed(list(json_objects(text))):
            values = {self._exact(value) for key, value in _leaves(answer) if self._field in (None, key)} - {None}
            if len(values) == 1:
                return values.pop()
        return self._in_prose(text) if text and self._field is None else None

    def mentioned(self, text: str) -> set[str]:
        return {label for match in self._mention.finditer(text) if (label := self._exact(match[0]))}

    def _exact(self, text: str) -> str | None:
        bare = text.lstrip(_WRAPPING).rstrip(_WRAPPING + _ENDING)
        forms = (text.strip(), text.strip().strip("\"'`*"), text.strip().rstrip(_ENDING), bare, bare.removesuffix(".0"))
        keys = (key for form in forms for key in (form.casefold(), _spaced(form)))
        return next((self._known[key] for key in keys if key in self._known), None)

    def _in_prose(self, text: str) -> str | None:
        lines = [line for line in text.splitlines() if line.strip()]
        first_clause = _CLAUSE_END.split(lines[0])[0]
        # A model that answers at once and runs on often invents further rows, with answers of their own.
        if label := self._exact(lines[0]):
            return label
        for marker in reversed(list(_MARKER.finditer(text))):
            rest = text[marker.end() :].lstrip(" \n*").partition("\n")[0]
            if label := self._exact(_CLAUSE_END.split(rest)[0]) or self._only_one(rest):
                return label
        last_sentence = re.split(r"[.!?]\s+", lines[-1])[-1]
        return (
            self._exact(lines[-1]) or self._exact(first_clause) or self._only_one(text) or self._only_one(last_sentence)
        )

    def _only_one(self, text: str) -> str | None:
        found = {
            self._exact(match[0])
            for match in self._mention.finditer(text)
            if not _NEGATION.search(text[max(match.start() - 16, 0) : match.start()])
        }
        return found.pop() if len(found) == 1 else None


def _spaced(label: str) -> str:
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", unicodedata.normalize("NFKC", label).casefold().strip())


def _pattern(label: str) -> str:
    body = r"[\s_-]+".join(map(re.escape, re.split(r"(?<=[^\W_])[\s_-]+(?=\w)", label)))
    if label.upper() in ("A", "I"):
        body = rf"(?-i:{body})(?! (?!is\b|or\b|and\b)[a-z])"  # Not the article or the pronoun.
    return rf"(?<!{_LETTER})(?<!-)(?<!\d\.){body}(?!{_LETTER}|-\w|\.\d)"


def _leaves(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, key)
    elif value is not None:
        yield key, str(value)
