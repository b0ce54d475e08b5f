"""How often the 95% interval of a test gain holds the true gain. Run with `python -m benchmarks.coverage`.

Two simulated prompts label a population of 100,000 rows, which gives the true gain. Each trial draws test rows from it.
"""

from typing import NamedTuple, get_args

import numpy as np

from core.scores import Metric, interval, score

POPULATION = 100_000
SHAPES = [(20, 2), (20, 6), (20, 77), (100, 6), (100, 77), (300, 6), (300, 77)]


class Pair(NamedTuple):
    before: float  # Each prompt's accuracy.
    after: float
    alike: float  # The share of rows on which both have the same luck.


PAIRS = [Pair(0.7, 0.7, 0.5), Pair(0.9, 0.95, 0.9), Pair(0.7, 0.8, 0.8), Pair(0.4, 0.85, 0.5)]


def population(labels: int, pair: Pair, draw: np.random.Generator) -> list[np.ndarray]:
    """Gold labels and both prompts' answers. Labels differ fivefold in size, and in how hard they are."""
    shares = np.linspace(5, 1, labels)
    gold = draw.choice(labels, POPULATION, p=shares / shares.sum())
    hardness = draw.uniform(0.6, 1.4, labels)[gold]
    luck, wrong = draw.random(POPULATION), (gold + draw.integers(1, min(labels, 4), POPULATION)) % labels
    other_luck = np.where(draw.random(POPULATION) < pair.alike, luck, draw.random(POPULATION))
    before = np.where(luck < (1 - pair.before) * hardness, wrong, gold)
    after = np.where(other_luck < (1 - pair.after) * hardness, wrong, gold)
    return [codes.astype(str) for codes in (gold, before, after)]


def coverage(metric: Metric, rows: int, labels: int, pair: Pair, trials: int) -> tuple[float, float]:
    """The share of intervals that hold the truth, and their mean half-width."""
    draw = np.random.default_rng(0)
    columns = population(labels, pair, draw)
    gold, before, after = (column.tolist() for column in columns)
    truth = score(metric, gold, after) - score(metric, gold, before)
    samples = draw.integers(POPULATION, size=(trials, rows))
    low, high = np.transpose([interval(metric, *(column[s].tolist() for column in columns)) for s in samples])
    return float(np.mean((low <= truth) & (truth <= high))), float(np.mean(high - low) / 2)


def main(trials: int = 300) -> None:
    metrics = get_args(Metric)
    print(f"| test rows | labels | {' | '.join(metrics)} |\n" + "|---" * (2 + len(metrics)) + "|")
    for rows, labels in SHAPES:
        cells = []
        for metric in metrics:
            covered, widths = np.transpose([coverage(metric, rows, labels, pair, trials) for pair in PAIRS])
            cells.append(f"{covered.min():.1%} (±{widths.mean():.2f})")
        print(f"| {rows} | {labels} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
