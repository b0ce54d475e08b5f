"""Figures with their intervals, as Markdown."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike


def points(differences: ArrayLike) -> str:
    """The mean of paired differences in score, in points, with its 95% interval."""
    values = 100 * np.asarray(differences, dtype=float)
    margin = 1.96 * values.std(ddof=1) / np.sqrt(len(values))
    return f"{values.mean():+.1f} ({values.mean() - margin:+.1f} to {values.mean() + margin:+.1f})"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row is printed as soon as it is measured."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
