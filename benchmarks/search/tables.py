"""Figures with their intervals, as Markdown."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike


def lead(middle: float, low: float, high: float) -> str:
    """A difference in score and its interval, in points."""
    return f"{100 * middle:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"


def points(differences: ArrayLike) -> str:
    """The mean of paired differences in score, in points, with its 95% interval."""
    values = np.asarray(differences, dtype=float)
    margin = 1.96 * values.std(ddof=1) / np.sqrt(len(values))
    return lead(values.mean(), values.mean() - margin, values.mean() + margin)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row is printed as soon as it is measured."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
