"""Whether votes matter: simulated reviewers hold a taste that the score does not see."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from core.search.card import Card, Side
from core.search.lab import Lab
from core.search.plan import Plan
from core.search.steering import Choice

from .memory import calls, search
from .tables import points, table
from .world import Landscape, World

LANDSCAPE = Landscape(labels=6)
BUDGET = 1500
MOST_WORDS = 200
# How far a prompt's text is from each taste. Nought meets it.
TASTES: dict[str, Callable[[str], float]] = {
    f"at most {MOST_WORDS} words": lambda text: max(len(text.split()) - MOST_WORDS, 0),
    "no rows from the table": lambda text: "Examples, each with" in text,
}


@dataclass
class Reviewer:
    """Prefers the prompt nearer to its taste, and then the higher score. It only clicks, and writes no notes."""

    distance: Callable[[str], float]
    votes: list[Choice] = field(default_factory=list)

    def __call__(self, lab: Lab, card: Card) -> Choice:
        def rank(side: Side) -> tuple[float, float]:
            return -self.distance(side.text), side.score

        self.votes.append("b" if rank(card.b) > rank(card.a) else "a")
        return self.votes[-1]


def votes(runs: int = 12, tuning: bool = False) -> None:
    """Simulated reviewers against no review and against their own votes, shuffled."""
    header = ["taste", "review", "meets the taste", "against no review", "macro-F1", "against no review"]
    table(header, _rows([World(LANDSCAPE, 100_000 * tuning + 20_000 + run) for run in range(runs)]))


def _rows(worlds: list[World]) -> Iterator[list[str]]:
    alone = [search(world.lab(Plan(review="never"), calls(BUDGET))) for world in worlds]
    for taste, distance in TASTES.items():
        reviewer = Reviewer(distance)
        voted = [search(world.lab(Plan(), calls(BUDGET)), reviewer) for world in worlds]
        shuffled = [search(world.lab(Plan(), calls(BUDGET)), _shuffled(reviewer.votes, world)) for world in worlds]
        usually_met, usual_scores = _judge(worlds, alone, distance)
        yield [taste, "none", f"{usually_met.mean():.0%}", "", f"{usual_scores.mean():.3f}", ""]
        for name, labs in (("shuffled votes", shuffled), ("votes", voted)):
            met, scores = _judge(worlds, labs, distance)
            figures = [f"{met.mean():.0%}", points(met - usually_met), f"{scores.mean():.3f}"]
            yield [taste, name, *figures, points(scores - usual_scores)]


def _shuffled(cast: list[Choice], world: World) -> Callable[[Lab, Card], Choice]:
    chance = random.Random(world.seed)
    return lambda lab, card: chance.choice(cast)


def _judge(worlds: list[World], labs: list[Lab], distance: Callable[[str], float]) -> np.ndarray:
    chosen = [(world, lab.search.champion.prompt) for world, lab in zip(worlds, labs, strict=True)]
    return np.array([(not distance(world.task.readable(p)), world.true_score(p)) for world, p in chosen]).T
