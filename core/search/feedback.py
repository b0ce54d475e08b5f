"""Prototypical feedback (ProtoPrompt, Algorithm 1): of many wordings of one critique, keep the most central."""

import re
from collections.abc import Sequence

from core.search.writer import Prose, Shape
from core.vectors import Vectors, first_best


class Segment(Shape):
    segment: str
    replacements: list[str]


class Feedback(Shape):
    feedback: Prose
    narrow: list[Segment] = []


def candidates(feedback: Feedback, masks: int, replacements: int) -> list[str]:
    """The feedback with one segment replaced and the others as first written. Segments that it lacks are skipped."""
    text, found = feedback.feedback, []
    for mask in feedback.narrow[:masks]:
        segment = mask.segment.strip(" \"'.")
        if segment and (place := re.search(re.escape(segment), text, re.I)):
            options = list(dict.fromkeys(filter(None, map(str.strip, mask.replacements))))[:replacements]
            found += [text[: place.start()] + option + text[place.end() :] for option in options]
    return found or [text]


def prototype(texts: Sequence[str], vectors: Vectors) -> str:
    """The text whose inner products with all the others have the largest sum (equation 8)."""
    return texts[first_best(vectors @ vectors.sum(axis=0))]
