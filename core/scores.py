"""Metrics, and a paired interval for the difference between two prompts."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Metric = Literal["macro-f1", "weighted-f1", "accuracy"]
Answers = Sequence[str | None]  # None is a reply with no valid label, which is always wrong.
METRIC_NAMES: dict[Metric, str] = {"macro-f1": "macro-F1", "weighted-f1": "weighted F1", "accuracy": "accuracy"}
RESAMPLES = 500  # Only their spread is used, and this many give it to within about 3%.


class LabelScore(NamedTuple):
    precision: float
    recall: float
    f1: float
    rows: int


def score(metric: Metric, gold: Sequence[str], answers: Answers) -> float:
    """F1 is averaged over the labels in `gold`, so every prompt scored on the same rows gets the same labels."""
    return float(_score(metric, *_encode(gold, answers)[1:]))


def per_label(gold: Sequence[str], answers: Answers) -> dict[str, LabelScore]:
    labels, truth, given = _encode(gold, answers)
    hits, support, claimed = _counts(truth, given)
    return {
        label: LabelScore(hit / max(claims, 1), hit / rows, 2 * hit / (rows + claims), rows)
        for label, hit, rows, claims in zip(labels, hits.tolist(), support.tolist(), claimed.tolist(), strict=True)
    }


def fixes_and_breaks(gold: Sequence[str], before: Answers, after: Answers) -> tuple[int, int]:
    pairs = [(old == label, new == label) for label, old, new in zip(gold, before, after, strict=True)]
    return pairs.count((False, True)), pairs.count((True, False))


def interval(
    metric: Metric, gold: Sequence[str], before: Answers, after: Answers, resamples: int = RESAMPLES
) -> tuple[float, float]:
    """A 95% interval for score(after) - score(before), from a paired bootstrap of the rows.

    A plain bootstrap is too sure of itself on few rows: where two prompts happen to agree, it sees no spread at all.
    So the spread also counts two disagreements that the rows might have shown, and the multiplier grows as t's does.
    """
    labels, truth, old = _encode(gold, before)
    new = _encode(gold, after)[2]
    rows = len(truth)
    draws = np.random.default_rng(0).integers(rows, size=(resamples, rows))
    spread = np.var(_score(metric, truth[draws], new[draws]) - _score(metric, truth[draws], old[draws]))
    weights = np.full(rows, 1 / rows)
    if metric == "macro-f1":
        weights = 1 / (len(labels) * np.bincount(truth)[truth])
        spread *= rows / max(rows - len(labels), rows / 2)  # Bessel's correction, as each label is a small sample.
    margin = (1.96 + 2.5 / rows) * float(np.sqrt(spread + 2 * np.mean(weights**2)))
    gain = float(_score(metric, truth, new) - _score(metric, truth, old))
    return max(gain - margin, -1.0), min(gain + margin, 1.0)


Codes = NDArray[np.intp]


def _encode(gold: Sequence[str], answers: Answers) -> tuple[list[str], Codes, Codes]:
    labels = sorted(set(gold))
    codes: dict[str | None, int] = {label: code for code, label in enumerate(labels)}
    return labels, np.array([codes[g] for g in gold]), np.array([codes.get(a, len(labels)) for a in answers])


def _counts(truth: Codes, given: Codes) -> list[Codes]:
    """Each label's hits, rows and answers. Codes in two dimensions are many resamples, each counted by itself."""
    size, shape = int(truth.max()) + 1, truth.shape[:-1]
    offsets = (size + 1) * np.arange(truth[..., 0].size).reshape(*shape, 1)  # One more bin, for what does not count.
    return [
        np.bincount((codes + offsets).ravel(), minlength=offsets.size * (size + 1)).reshape(*shape, -1)[..., :size]
        for codes in (np.where(truth == given, truth, size), truth, np.minimum(given, size))
    ]


def _score(metric: Metric, truth: Codes, given: Codes) -> NDArray[np.float64]:
    if metric == "accuracy":
        return np.asarray((truth == given).mean(axis=-1))
    hits, support, claimed = _counts(truth, given)
    weights = support if metric == "weighted-f1" else support > 0
    return np.asarray((2 * hits / np.maximum(support + claimed, 1) * weights).sum(axis=-1) / weights.sum(axis=-1))
