"""Sizes a search to its budget, and keeps the final test's cost back."""

import math
from dataclasses import dataclass, replace

from core.errors import InputError
from core.prompt import Prompt
from core.search.lab import Lab
from core.spend import Spend

# Validation rows, test rows, children in a wave and rows in a race's first step, from ample to barely useful.
SIZES = (
    (240, 300, 4, 24),
    (160, 200, 4, 24),
    (120, 140, 4, 18),
    (90, 100, 4, 14),
    (60, 70, 3, 12),
    (40, 50, 3, 12),
    (20, 20, 2, 6),
)
ADDED_TOKENS = 500  # About what moves add to a prompt.
ERROR_ROWS = 16  # Train rows labelled at a time, in search of errors or of rows for a card.
EXPLAINED_ROWS = 3


def test_cost(lab: Lab, prompt: Prompt) -> Spend:
    """The most that testing a prompt can cost, with room for a few calls that are lost or spoiled."""
    costs = [lab.models.task.worst_case(request) for request in lab.requests(prompt, lab.test)]
    return sum(costs + costs[: len(costs) // 20 + 1], Spend())


def test_reserve(lab: Lab, *more: Prompt) -> Spend:
    """Enough to test the seed and whichever prompt wins."""
    prompts = [*(node.prompt for node in lab.search.tree.nodes if not node.closed), *more]
    longest = max(prompts, key=lambda prompt: len(lab.task.readable(prompt).encode()) + 99 * len(prompt.examples))
    dearest = longest.but(reasons_first=any(prompt.reasons_first for prompt in prompts))
    return test_cost(lab, lab.task.seed) + test_cost(lab, dearest)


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
    raced, done, size, alive = 0, 0, plan.first_rows if plan.careful else picking, plan.width
    while done < picking:
        raced += alive * (min(size, picking) - done)
        done, size, alive = size, size * 2, math.ceil(alive / 2)
    shown = 0 if plan.review == "never" else 2 * (ERROR_ROWS + EXPLAINED_ROWS)
    return Estimate(
        wave=label * (raced + ERROR_ROWS) + write * (plan.width + 1),
        card=label * (confirming + shown),
        start=label * (picking + confirming + 1) + write,
    )


def round_cost(lab: Lab, waves: int | None = None) -> Spend:
    """A round's waves, or those that are left of it, with its card and the test."""
    costs = estimate(lab)
    return costs.wave * (waves or lab.plan.waves) + costs.card + test_reserve(lab)


def affords(lab: Lab, waves: int | None = None) -> bool:
    return round_cost(lab, waves).fits(lab.caller.ledger.left())


def needs(lab: Lab, rounds: int) -> Spend:
    costs = estimate(lab)
    grown = lab.task.seed.but(instruction=lab.task.seed.instruction + "x" * 4 * ADDED_TOKENS)
    return costs.start + (costs.wave * lab.plan.waves + costs.card) * rounds + test_reserve(lab, grown)


def fit(lab: Lab, budget: Spend) -> Lab:
    """The largest search that the budget pays for, or a refusal that names the amount needed."""
    options, rounds = [lab], 1
    if lab.plan.careful:
        names = ("validation_rows", "test_rows", "width", "first_rows")
        plans = [lab.plan.model_copy(update=dict(zip(names, size, strict=True))) for size in SIZES]
        options, rounds = [replace(lab, plan=plan) for plan in plans], 1 if lab.plan.review == "never" else 2
    for option in options:
        if needs(option, rounds).fits(budget):
            return option
    least = needs(options[-1], 1)
    if not least.fits(budget):
        raise InputError(f"The budget is too small to try anything. This run needs at least {least.beyond(budget)}.")
    return options[-1]
