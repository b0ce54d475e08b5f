"""The Simulated tree rig: the default search against the paper's and against hill-climbing, and without its parts."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from core.search.lab import Lab
from core.search.plan import PRESETS, Plan
from core.search.result import final_test
from core.spend import NO_LIMIT, Spend

from .memory import calls, on_all_cores, search
from .tables import points, table
from .world import Landscape, World

LANDSCAPES = {
    "all moves help": Landscape(),
    "only rules help": Landscape(labels=4, start=0.1, examples=0, definitions=0, rules=0.35),
    "dead ends": Landscape(labels=6, examples=0.1, definitions=0.1, traps=0.3),
    "rare labels": Landscape(labels=12, skew=1.3),
    "77 labels": Landscape(labels=77, start=-0.5),
    "nothing helps": Landscape(labels=3, start=0.8, examples=-0.03, definitions=-0.1, rules=-0.1, spread=0.04),
}
# The search's constants were chosen on these, with other seeds.
TUNING = {
    "small model": Landscape(labels=6, start=-0.4, examples=0.35, definitions=0.15, rules=0.1),
    "weak optimizer": Landscape(labels=14, start=-0.5, examples=0.4, definitions=0.2, rules=0.05),
    "strong models": Landscape(labels=8, start=0.5, headroom=1, examples=0.12, rules=0.35, spread=0.08),
    "skewed, with traps": Landscape(labels=5, skew=1, examples=0.15, definitions=0.1, traps=0.25),
}
DEFAULT = Plan(review="never")
PAPER = PRESETS["protoprompt"].model_copy(update={"metric": DEFAULT.metric})
# One child of the best prompt at a time, scored on all the rows that the default would use.
CLIMBING = {"rounds": 1000, "waves": 1, "width": 1, "combines": False, "careful": False}
Case = tuple[Landscape, int]  # And a seed.


class Outcome(NamedTuple):
    gain: float  # Over the seed, on rows outside the table.
    task_calls: int
    calls: int
    usd: float
    row_tokens: float


def outcome(world: World, lab: Lab) -> Outcome:
    final_test(search(lab), second_look=False)
    champion, ledger = lab.search.champion, lab.caller.ledger
    gain = world.true_score(champion.prompt) - world.true_score(world.task.seed)
    return Outcome(gain, ledger.calls["task"], ledger.total.calls, ledger.total.usd, sum(champion.row_tokens))


def cases(runs: int, tuning: bool) -> Iterator[tuple[str, list[Case]]]:
    for place, (name, landscape) in enumerate((TUNING if tuning else LANDSCAPES).items()):
        yield name, [(landscape, 100_000 * tuning + 1000 * place + run) for run in range(runs)]


def tree(runs: int = 6, tuning: bool = False) -> None:
    """The default search against the protoprompt preset and hill-climbing, in simulation."""
    against = [f"against {rival}" for rival in ("the preset", "climbing", "climbing by PF")]
    table(["landscape", "preset's gain", "our gain", *against, "task calls", "spend"], _contests(runs, tuning))


def _contests(runs: int, tuning: bool) -> Iterator[list[str]]:
    every = []
    for name, group in cases(runs, tuning):
        every.append(on_all_cores(_contest, group))
        yield [name, *_standing(every[-1])]
    yield ["all", *_standing(np.concatenate(every))]


def _contest(case: Case) -> list[Outcome]:
    world = World(*case)
    paper = outcome(world, world.lab(PAPER))
    lab = world.lab(DEFAULT, calls(paper.task_calls // 10))
    results = [paper, ours := outcome(world, lab)]
    for moves in (DEFAULT.moves, PAPER.moves):
        # A climber searches with all that ours spent, and need not pay for a test.
        climber = world.lab(lab.plan.model_copy(update=CLIMBING | {"moves": moves, "test_rows": 1}))
        climber.caller.ledger.budget = Spend(NO_LIMIT, NO_LIMIT, ours.usd)
        results.append(outcome(world, climber))
    return results


def _standing(results: np.ndarray) -> list[str]:
    paper, ours, *climbers = (Outcome(*contender.T) for contender in results.swapaxes(0, 1))
    gains = [f"{100 * contender.gain.mean():+.1f}" for contender in (paper, ours)]
    made, spent = ours.task_calls.mean(), ours.usd.mean()
    shares = [f"{made:,.0f} ({made / paper.task_calls.mean():.0%})", f"{spent / paper.usd.mean():.0%}"]
    return [*gains, *(points(ours.gain - rival.gain) for rival in (paper, *climbers)), *shares]


def _with_each(plans: list[Plan], budget: int, case: Case) -> list[Outcome]:
    world = World(*case)
    return [outcome(world, world.lab(plan, calls(budget))) for plan in plans]


def ablation(runs: int = 10, budget: int = 600, tuning: bool = False) -> None:
    """What each move and PF itself contribute, in simulation."""
    variants: dict[str, dict[str, object]] = {"the default": {}}
    for move in DEFAULT.moves:
        variants[f"without `{move}`"] = {"moves": tuple(other for other in DEFAULT.moves if other != move)}
    variants |= {"without `combine`": {"combines": False}, "feedback as first written, no PF": {"masks": 0}}
    plans = [DEFAULT.model_copy(update=changes) for changes in variants.values()]
    every = [case for _, group in cases(runs, tuning) for case in group]
    results = on_all_cores(partial(_with_each, plans, budget), every)
    default, rows = Outcome(*results[:, 0].T), []
    for place, name in enumerate(variants):
        own = Outcome(*results[:, place].T)
        costs = [f"{own.calls.mean():.0f}", f"{own.usd.mean():.3f}", f"{own.row_tokens.mean():.0f}"]
        rows.append([name, f"{100 * own.gain.mean():+.1f}", points(own.gain - default.gain) if place else "", *costs])
    table(["search", "gain over the seed", "against the default", "calls", "USD", "tokens a row"], rows)
