"""The label audit's precision, with a tenth of the labels flipped."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from core.rows import Row
from core.search import audit as product
from core.search.lab import Lab
from core.search.plan import Plan
from core.split import split

from .memory import calls, search
from .recorded import PLAN, Recording
from .tables import table
from .world import SEED, Landscape, World

FLIPPED = 0.1
LANDSCAPES = {
    "simulated, weak model": Landscape(labels=6),
    "simulated, strong model": Landscape(labels=6, start=1.2),
}
Trial = tuple[Lab, Sequence[Row]]  # A finished search, and the rows with their true labels.


def audit(data: Path, runs: int = 25) -> None:
    """How many of the rows that the audit shows were flipped. DATA holds recorded.json and tasks/."""
    cases = {f"recorded, {name}": _recorded(recording, runs) for name, recording in Recording.all_in(data)}
    cases |= {name: _simulated(landscape, runs) for name, landscape in LANDSCAPES.items()}
    header = ["answers", "accuracy", "rows shown", "precision", "flips found", "suggestion right"]
    table(header, ([name, *_figures(trials)] for name, trials in cases.items()))


def _flipped(rows: Sequence[Row], seed: int) -> list[Row]:
    chance, labels = random.Random(seed), sorted({row.label for row in rows})
    chosen = chance.sample(rows, round(FLIPPED * len(rows)))
    wrong = {row.number: chance.choice([label for label in labels if label != row.label]) for row in chosen}
    return [row._replace(label=wrong.get(row.number, row.label)) for row in chance.sample(rows, len(rows))]


def _recorded(recording: Recording, runs: int) -> Iterator[Trial]:
    for seed in range(runs):
        yield search(recording.lab(split(_flipped(recording.rows, seed), "", {}), PLAN, 10_000)), recording.rows


def _simulated(landscape: Landscape, runs: int) -> Iterator[Trial]:
    for seed in range(30_000, 30_000 + runs):
        world = World(landscape, seed)
        world.split = split(_flipped(world.rows, seed), SEED, {})
        lab = search(world.lab(Plan(review="never"), calls(600)))
        lab.caller.ledger.budget += calls(1000)
        yield lab, world.rows


def _count(lab: Lab, rows: Sequence[Row]) -> list[float]:
    doubts = product.audit(lab)
    found = [doubt for doubt in doubts if doubt.label != rows[doubt.row].label]
    flips = sum(row.label != rows[row.number].label for row in lab.train)
    accuracy = np.mean([answer == rows[number].label for number, answer in lab.search.champion.answers.items()])
    return [accuracy, len(doubts), len(found), flips, sum(d.suggestion == rows[d.row].label for d in found)]


def _figures(trials: Iterator[Trial]) -> list[str]:
    accuracy, shown, found, flips, right = np.array([_count(*trial) for trial in trials]).T
    precision = found.sum() / shown.sum()
    margin = 1.96 * np.std(found - precision * shown, ddof=1) / shown.mean() / np.sqrt(len(shown))
    return [
        f"{accuracy.mean():.2f}",
        f"{shown.mean():.1f}",
        f"{precision:.0%} ({precision - margin:.0%} to {precision + margin:.0%})",
        f"{found.sum() / flips.sum():.0%}",
        f"{right.sum() / found.sum():.0%}",
    ]
