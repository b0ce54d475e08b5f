"""Finds the label in a model's reply."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

ANSWER_NAMES = ("answer", "label", "category", "class", "classification", "verdict", "intent", "sentiment")
_WRAPPING = " \t\r\"'`*_“”‘’«»「」[]()<>{}"
_ENDING = ".!,;:。！，"
_ANSWER = "|".join(ANSWER_NAMES)
_MARKER = re.compile(rf"\b(?:{_ANSWER})\b[*_\"']*\s*(?:[:=：]|is\b:?)|<(?:{_ANSWER})>|\\boxed|答案[是:：]+", re.I)
_HEDGES = (
    "an?|about|actually|appear|as|be|believe|call|classif(?:y|ied)|considered|count|is|it|it's|like|look|really|"
    "seem|sound|think|this|to|very"
)
_NEGATION = re.compile(
    rf"(?:(?:\b(?:not|cannot|never|neither|nor|than)|n['’]t)(?:\s+(?:{_HEDGES}))*|\bnon?|不是?|非)[\s\"'`*]*$", re.I
)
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
        except ValueError, RecursionError:
            end = start + 1
        start = text.find("{", end)


class LabelReader:
    """With a `field`, only that field of a JSON answer counts, as in the owner's own code."""

    def __init__(self, labels: Sequence[str], field: str | None = None) -> None:
        self._field = field
        # From the loosest spelling to the strictest, so that labels that look alike each keep their own.
        self._known = {key(label): label for key in (_bare, _spaced, str.casefold) for label in labels if key(label)}
        any_label = "|".join(map(_pattern, sorted(labels, key=len, reverse=True)))
        self._mention = re.compile(rf"(?<!{_LETTER})(?<!-)(?<!\d\.)(?:{any_label})(?!{_LETTER}|-\w|\.\d)", re.I)

    def read(self, reply: str) -> str | None:
        text = without_thoughts(reply)
        if self._field is None and (label := self._exact(text)):
            return label
        if label := next(filter(None, map(self._in_json, reversed(list(json_objects(text))))), None):
            return label
        # A key is no answer: {"spam": false} does not say spam.
        prose = re.sub(r'([{,]\s*)"([^"]*)"(?=\s*:)', lambda m: m[1] if self.mentioned(m[2]) else m[0], text)
        return self._in_prose(prose) if text and self._field is None else None

    def mentioned(self, text: str) -> set[str]:
        return {label for match in self._mention.finditer(text) if (label := self._exact(match[0]))}

    def _in_json(self, answer: dict[str, Any]) -> str | None:
        leaves = [(key, label) for key, value in _leaves(answer) if (label := self._exact(value))]
        if self._field is None:
            found = {label for key, label in leaves if key.lower() in ANSWER_NAMES} or {label for _, label in leaves}
        else:
            found = {label for key, label in leaves if key == self._field}
        return found.pop() if len(found) == 1 else None

    def _exact(self, text: str) -> str | None:
        bare = text.lstrip(_WRAPPING).rstrip(_WRAPPING + _ENDING)
        forms = (text.strip(), text.strip().strip("\"'`*"), text.strip().rstrip(_ENDING), bare, bare.removesuffix(".0"))
        keys = (key for form in forms for key in (form.casefold(), _spaced(form)))
        return next((self._known[key] for key in keys if key in self._known), None)

    def _in_prose(self, text: str) -> str | None:
        lines = [line for line in text.splitlines() if line.strip()]
        first, second, *_ = map(self._exact, [*_CLAUSE_END.split(lines[0], maxsplit=2), ""])
        opening = first if second in (None, first) else None  # "billing, refund" is a list, not a choice.
        # A model that answers at once and runs on often invents further rows, with answers of their own.
        if label := self._exact(lines[0]) or self._exact(_MARKER.sub("", lines[0], count=1)):
            return label
        for marker in reversed(list(_MARKER.finditer(text))):
            rest = text[marker.end() :].lstrip(" \n*").partition("\n")[0].partition("</")[0]
            if label := self._exact(_CLAUSE_END.split(rest)[0]) or self._only_one(rest):
                return label
        last_sentence = re.split(r"[.!?]\s+", lines[-1])[-1]
        return self._exact(lines[-1]) or opening or self._only_one(text) or self._only_one(last_sentence)

    def _only_one(self, text: str) -> str | None:
        found = {
            self._exact(match[0])
            for match in self._mention.finditer(text)
            if not _NEGATION.search(text[max(match.start() - 48, 0) : match.start()])
        }
        return found.pop() if len(found) == 1 else None


def _bare(label: str) -> str:
    return _spaced(label.lstrip(_WRAPPING).rstrip(_WRAPPING + _ENDING))


def _spaced(label: str) -> str:
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", unicodedata.normalize("NFKC", label).casefold().strip())


def _pattern(label: str) -> str:
    body = r"[\s_-]+".join(map(re.escape, re.split(r"(?<=[^\W_])[\s_-]+(?=\w)", label)))
    if label.upper() in ("A", "I"):
        body = rf"(?-i:{body})(?! (?!is\b|or\b|and\b)[a-z])"  # Not the article or the pronoun.
    elif label.lower() == "no":
        body += r"(?! (?!is\b|or\b|and\b|because\b|since\b)[a-z])"  # Not "no idea".
    elif label.isdigit():
        body = rf"(?<!\d/)(?<!out of ){body}"  # Not the top of the scale in "4/5".
    return body


def _leaves(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, key)
    elif value is not None:
        yield key, str(value)
