"""Sizes a search to its budget, and keeps the final test's cost back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from core.errors import InputError
from core.prompt import Prompt
from core.rows import Row
from core.search.lab import Lab
from core.spend import Spend

# Validation rows, test rows, children in a wave and rows in a race's first step, from ample to barely useful.
SIZES = (
    (240, 300, 4, 24),
    (160, 200, 4, 24),
    (120, 140, 3, 18),
    (90, 100, 3, 14),
    (60, 70, 3, 12),
    (48, 56, 2, 10),
    (36, 40, 2, 8),
    (20, 20, 2, 6),
)
ADDED_TOKENS = 500  # About what moves add to a prompt.
EXPLAINED_ROWS = 3


def _worst_cost(lab: Lab, prompt: Prompt, rows: Sequence[Row]) -> Spend:
    """The most that labelling the rows can cost, with room for a few calls that are lost or spoiled."""
    if not rows:
        return Spend()
    # A worst case grows in step with the bytes, so one row of the mean size prices them all.
    sizes = [len("".join(column).encode()) for column in zip(*(row.inputs for row in rows), strict=True)]
    mean = Row(0, tuple("x" * math.ceil(size / len(rows)) for size in sizes), "")
    return lab.models.task.worst_case(lab.requests(prompt, [mean])[0]) * (len(rows) + len(rows) // 20 + 1)


def _dearest(lab: Lab, more: Sequence[Prompt]) -> Prompt:
    prompts = [*(node.prompt for node in lab.search.tree.nodes if not node.closed), *more]
    return max(prompts, key=_size).but(reasons_first=any(prompt.reasons_first for prompt in prompts))


def _size(prompt: Prompt) -> int:
    return len(prompt.model_dump_json().encode())


def test_reserve(lab: Lab, *more: Prompt) -> Spend:
    """Enough to test the seed and whichever prompt wins."""
    return _worst_cost(lab, lab.task.seed, lab.test) + _worst_cost(lab, _dearest(lab, more), lab.test)


def wave_reserve(lab: Lab, *more: Prompt) -> Spend:
    """What a wave must leave: the test, and enough to confirm its pick and show it, or the pick would be lost."""
    confirming, shown = lab.validation()[1], lab.train[: lab.plan.train_step + EXPLAINED_ROWS]
    unseen = lab.search.champion.unanswered(confirming)
    rows = confirming + unseen + (shown * 2 if lab.plan.review != "never" else [])
    return test_reserve(lab, *more) + _worst_cost(lab, _dearest(lab, more), rows)


@dataclass(frozen=True)
class Estimate:
    wave: Spend
    card: Spend
    start: Spend


def estimate(lab: Lab) -> Estimate:
    """What the stages are likely to cost."""
    plan, (picking, confirming) = lab.plan, map(len, lab.validation())
    rows = lab.train[:20]
    texts = [turn["content"] for request in lab.requests(lab.task.seed, rows) for turn in request["messages"]]
    seed_tokens = sum(len(text.encode()) for text in texts) // (3 * len(rows))
    row_tokens = min(sum(len(row.text.encode()) for row in rows) // (3 * len(rows)), 250)
    label = lab.models.task.cost(seed_tokens + ADDED_TOKENS, lab.task.answer_tokens(lab.task.seed) // 4)
    write = lab.models.optimizer.cost(seed_tokens + 700 + 10 * row_tokens, 200 + 5 * plan.masks * plan.replacements)
    raced, alive = 0, plan.width + plan.combines
    for done, size in pairwise([0, *plan.race_steps(picking, len(lab.task.labels))]):
        raced, alive = raced + alive * (size - done), math.ceil(alive / 2)
    shown = 0 if plan.review == "never" else 2 * (plan.train_step + EXPLAINED_ROWS)
    return Estimate(
        wave=label * (raced + plan.train_step) + write * (plan.width + 1),
        card=label * (confirming + shown),
        start=label * (picking + confirming) + write,
    )


def round_cost(lab: Lab, waves: int | None = None, cards: int = 1) -> Spend:
    """A round's waves, or those that are left of it, with its card and the test."""
    costs = estimate(lab)
    return costs.wave * (waves or lab.plan.waves) + costs.card * cards + test_reserve(lab)


def affords(lab: Lab, waves: int = 1, cards: int = 1) -> bool:
    return round_cost(lab, waves, cards).fits(lab.caller.ledger.left())


def needs(lab: Lab, rounds: int, waves: int | None = None) -> Spend:
    costs = estimate(lab)
    grown = lab.task.seed.but(instruction=lab.task.seed.instruction + "x" * 4 * ADDED_TOKENS)
    return (
        costs.start + costs.wave * (waves or rounds * lab.plan.waves) + costs.card * rounds + test_reserve(lab, grown)
    )


def fit(lab: Lab, budget: Spend) -> Lab:
    """The largest search that the budget pays for, or a refusal that names the amount needed."""
    options = [lab]
    if lab.plan.careful:
        names = ("validation_rows", "test_rows", "width", "first_rows")
        options = [replace(lab, plan=lab.plan.model_copy(update=dict(zip(names, s, strict=True)))) for s in SIZES]
    # Depth gains more than rows do, so a size must leave room for two cards, or for one round with a wave more.
    rounds, waves = (1, lab.plan.waves + 1) if lab.plan.review == "never" else (2, 2 * lab.plan.waves)
    for option in options:
        if needs(option, rounds, waves).fits(budget):
            return option
    least = needs(options[-1], 1)
    if not least.fits(budget):
        raise InputError(f"The budget is too small to try anything. This run needs at least {least.beyond(budget)}.")
    return options[-1]
