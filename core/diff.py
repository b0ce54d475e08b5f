"""What changed between two prompts, word by word."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

Kind = Literal["same", "added", "removed", "gap"]
MOST_PIECES = 600  # More are not matched one by one, as that takes quadratic time at best.
_PARAGRAPH = re.compile(r".+?(?:\n\n+|\Z)", re.S)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_SENTENCE = re.compile(r".+?(?:[.!?]\s+|[。！？\n]|\Z)", re.S)
_WORD = re.compile(r"[^\s\u3040-\u9fff]+\s*|[\u3040-\u9fff]\s*|\s+")


class Span(NamedTuple):
    kind: Kind
    text: str


def diff(old: str, new: str) -> list[Span]:
    """Without its removed spans this spells `new`, and without its added ones `old`."""
    return _joined(_spans(old, new, [_PARAGRAPH, _LINE, _SENTENCE, _WORD]))


def changed_passages(spans: list[Span], context: int = 80) -> list[Span]:
    """The changes with a little of the text around each, and gaps for the rest."""
    kept: list[Span] = []
    for place, span in enumerate(spans):
        if span.kind != "same" or len(span.text) <= 3 * context:
            kept.append(span)
            continue
        head = opening(span.text, context) if place else ""
        tail = re.sub(r"^\S*\s", "", span.text[-context:]) if place < len(spans) - 1 else ""
        kept += [Span("same", head), Span("gap", " […] "), Span("same", tail)]
    return _joined(kept)


def opening(text: str, most: int) -> str:
    """What fits, less a word that is cut in two. Scripts without spaces are cut anywhere."""
    return re.sub(r"(?<=\s)\S{1,20}$", "", text[:most])


def _spans(old: str, new: str, sizes: list[re.Pattern[str]]) -> list[Span]:
    """Match the largest pieces first, and look closer only at those that differ."""
    if old.rstrip() == new.rstrip():
        same = _shared(old, new)
        return [Span("same", new[:same]), Span("removed", old[same:]), Span("added", new[same:])]
    whole = [Span("removed", old), Span("added", new)]
    if not (old and new and sizes):
        return whole
    if sizes[0] is not _WORD and old[-1] == new[-1] == "\n":  # A line that grows keeps its end.
        end = _shared(*(text[len(text.rstrip("\n")) :] for text in (old, new)))
        return [*_spans(old[:-end], new[:-end], sizes), Span("same", new[-end:])]
    pairs = _pairs(sizes[0].findall(old), sizes[0].findall(new))
    spans = [span for was, now in pairs for span in _spans(was, now, sizes[1:])]
    # Rewritten text reads better whole than cut up by the few words that it shares with the old.
    kept = sum(len(span.text) for span in spans if span.kind == "same")
    return whole if sizes[0] is _WORD and 2 * kept < min(len(old), len(new)) else spans


def _pairs(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Each piece with its match, or each run of changed pieces with what replaces it."""
    for tag, a, b, c, d in _blocks([piece.rstrip() for piece in old], [piece.rstrip() for piece in new]):
        yield from zip(old[a:b], new[c:d], strict=True) if tag == "equal" else [("".join(old[a:b]), "".join(new[c:d]))]


def _blocks(old: list[str], new: list[str]) -> Iterator[tuple[str, int, int, int, int]]:
    start = _shared(old, new)
    tail = _shared(old[start:][::-1], new[start:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    yield "equal", 0, start, 0, start
    if max(old_end, new_end) - start > MOST_PIECES:
        yield "replace", start, old_end, start, new_end
    else:
        for tag, a, b, c, d in SequenceMatcher(None, old[start:old_end], new[start:new_end]).get_opcodes():
            yield tag, start + a, start + b, start + c, start + d
    yield "equal", old_end, len(old), new_end, len(new)


def _shared(old: Sequence[str], new: Sequence[str]) -> int:
    return next((i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in spans:
        if joined and joined[-1].kind == span.kind:
            joined[-1] = Span(span.kind, joined[-1].text + span.text)
        elif span.text:
            joined.append(span)
    return joined
