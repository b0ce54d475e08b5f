"""What changed between two prompts, word by word."""

import re
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

Kind = Literal["same", "added", "removed", "gap"]
MOST_WORDS = 400  # A longer change is shown line by line, as comparing words takes quadratic time.
_WORD = re.compile(r"[^\s\u3040-\u9fff]+\s*|[\u3040-\u9fff]\s*|\s+")


class Span(NamedTuple):
    kind: Kind
    text: str


def diff(old: str, new: str) -> list[Span]:
    """Without its removed spans this spells `new`, and without its added ones `old`."""
    spans: list[Span] = []
    for before, after in _changes(old.splitlines(keepends=True), new.splitlines(keepends=True)):
        pieces = [(before, after)]
        words = _WORD.findall(before), _WORD.findall(after)
        # Rewritten text reads better whole than cut up by the few words that it shares with the old.
        if before != after and max(map(len, words)) <= MOST_WORDS and SequenceMatcher(None, *words).ratio() > 0.5:
            pieces = _changes(*words)
        for was, now in pieces:
            spans += [Span("same", now)] if was == now else [Span("removed", was), Span("added", now)]
    return _joined(spans)


def changed_passages(spans: list[Span], context: int = 80) -> list[Span]:
    """The changes with a little of the text around each, and gaps for the rest."""
    kept: list[Span] = []
    for place, span in enumerate(spans):
        if span.kind != "same" or len(span.text) <= 3 * context:
            kept.append(span)
            continue
        head = re.sub(r"(?<=\s)\S*$", "", span.text[:context]) if place else ""
        tail = re.sub(r"^\S*\s", "", span.text[-context:]) if place < len(spans) - 1 else ""
        kept += [Span("same", head), Span("gap", " […] "), Span("same", tail)]
    return _joined(kept)


def _changes(old: list[str], new: list[str]) -> list[tuple[str, str]]:
    matcher = SequenceMatcher(None, old, new, autojunk=len(new) > MOST_WORDS)
    return [("".join(old[a:b]), "".join(new[c:d])) for _, a, b, c, d in matcher.get_opcodes()]


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in spans:
        if joined and joined[-1].kind == span.kind:
            joined[-1] = Span(span.kind, joined[-1].text + span.text)
        elif span.text:
            joined.append(span)
    return joined
