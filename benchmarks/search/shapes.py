"""Other shapes of the search, which trade score against wait and spend."""

import time
from dataclasses import replace
from functools import partial

import numpy as np

from storage.values import Order

from .memory import calls, on_all_cores
from .served import SEED, TABLE, new_jury, provider, stops
from .tables import points, table
from .timed import DELAYS
from .tree import DEFAULT, Case, Outcome, cases, outcome
from .world import World

SMALL, LARGE = 600, 2000
# Each is laid over the plan after that has been sized to the budget.
SHAPES: dict[str, dict[str, object]] = {
    "the default": {},
    "waves of 2": {"width": 2},
    "waves of 6": {"width": 6},
    "waves of 12": {"width": 12},
    "48 validation rows": {"validation_rows": 48, "first_rows": 10},
    "`feedback` alone": {"moves": ("feedback",)},
}


def shapes(runs: int = 8) -> None:
    """The wait on the Timed rig, and the gain on the tuning landscapes, of other shapes than the default."""
    every = [case for _, group in cases(runs, tuning=True) for case in group]
    columns = []
    for budget in (SMALL, LARGE):
        default, *others = (Outcome(*shape.T) for shape in on_all_cores(partial(_each, budget), every).swapaxes(0, 1))
        columns.append([f"{100 * default.gain.mean():+.1f}", *(points(own.gain - default.gain) for own in others)])
        columns.append([f"{own.usd.mean():.3f}" for own in (default, *others)])
    with provider(**DELAYS):
        waits = [_wait(changes) for changes in SHAPES.values()]
    header = ["shape", f"wait for {SMALL} calls", "gain", "USD", f"gain with {LARGE:,} calls", "USD"]
    table(header, np.transpose([list(SHAPES), waits, *columns]))


def _each(budget: int, case: Case) -> list[Outcome]:
    world, results = World(*case), []
    for changes in SHAPES.values():
        lab = world.lab(DEFAULT, calls(budget))
        results.append(outcome(world, replace(lab, plan=lab.plan.model_copy(update=changes))))
    return results


def _wait(changes: dict[str, object]) -> str:
    with new_jury() as jury:
        start = time.monotonic()
        (run,) = stops(jury, Order(seed=SEED, review="never", max_calls=SMALL), TABLE.read_bytes(), **changes)
        return f"{time.monotonic() - start:.0f} s ({run.account.spent.calls} made)"
