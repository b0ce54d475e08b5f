"""Racing, which finds the best prompt on few rows, and the promotion rule, which checks it on others."""

import math
from collections.abc import Sequence
from contextlib import suppress

from core.errors import BudgetError
from core.rows import Row
from core.scores import fixes_and_breaks
from core.search.lab import Lab
from core.search.plan import USUAL_GAIN
from core.search.tree import Node

EVIDENCE = 1.0  # Standard errors by which a challenger must lead to be promoted without a vote.
SEED_EVIDENCE = 1.5  # To hand back something worse than the seed is the one real harm, so it takes more.
SURE = 2.5  # A lead of this many needs no more rows.
HOPELESS = 1.0  # Standard errors behind the leader at which a race drops a prompt.
PRIOR_ROWS = 30  # Until a prompt finishes its race, what its move usually gains weighs as much as this many rows.
CLEARLY_SHORTER = 0.3  # Doublings of cost.
SPARE_STEP = 16


def race(lab: Lab, runners: Sequence[Node], leader: Node) -> None:
    """Give each runner a reward: the leader's, plus the difference between the two on the same rows."""
    rows, alive = lab.validation(leader, *runners)[0], list(runners)
    first, *later = lab.plan.race_steps(len(rows), len(lab.task.labels))
    alive = _heat(lab, alive, leader, rows[:first], final=not later)
    with suppress(BudgetError):  # A race that is cut short keeps what it has learned.
        for size in later:
            alive = _heat(lab, alive, leader, rows[:size], final=size == len(rows))
    # A lucky start must not lift a dropped prompt above those that beat it.
    ceiling = max(node.reward for node in [leader, *runners] if node is leader or node.has_answered(rows))
    for node in runners:
        node.reward = min(max(node.reward, 0.0), ceiling, 1.0)


def _heat(lab: Lab, runners: Sequence[Node], leader: Node, rows: Sequence[Row], *, final: bool) -> list[Node]:
    """One step of a race. Gives the better half, less any that are hopeless."""
    if not runners:
        return []
    lab.answer([leader, *runners], rows)
    doubt = 0 if final else PRIOR_ROWS / (PRIOR_ROWS + len(rows))
    for node in runners:
        seen = leader.reward + lab.score(node, rows) - lab.score(leader, rows)
        expected = lab.search.tree[node.parent or 0].reward + USUAL_GAIN.get(node.move, 0)
        node.reward = seen + doubt * (expected - seen)
    better = sorted(runners, key=lab.merit, reverse=True)[: math.ceil(len(runners) / 2)]
    return [node for node in better if lead(leader, node, rows) >= -HOPELESS]


def lead(before: Node, after: Node, rows: Sequence[Row]) -> float:
    """How far `after` is ahead, in standard errors (McNemar's statistic)."""
    fixes, breaks = fixes_and_breaks([row.label for row in rows], before.answers_to(rows), after.answers_to(rows))
    return (fixes - breaks) / math.sqrt(max(fixes + breaks, 1))


def promotes(lab: Lab, champion: Node, challenger: Node, spare: Sequence[Row] = ()) -> bool:
    """Whether the challenger wins with no vote. It must also win on the rows that did not pick it."""
    if challenger.prompt.removes_from(champion.prompt):
        return False
    picking, confirming = lab.validation(champion, challenger)
    confirming += spare
    rows = picking + confirming
    gain = lab.score(challenger, rows) - lab.score(champion, rows)
    if not lab.plan.careful:
        return gain > 0
    if not confirming:
        return False
    confirmed = lab.score(challenger, confirming) - lab.score(champion, confirming)
    longer = lab.doublings(challenger) - lab.doublings(champion)
    if longer <= -CLEARLY_SHORTER:
        return gain >= 0 and confirmed >= 0
    evident = lead(champion, challenger, rows) >= (EVIDENCE if champion.id else SEED_EVIDENCE)
    return gain > lab.search.taste.brevity * longer and confirmed > 0 and evident


def verdict(lab: Lab, champion: Node, challenger: Node) -> bool:
    """The promotion rule, where no card follows. A lead that is in doubt is tried on the unused validation rows."""
    usual = lab.all_validation(champion, challenger)
    spare, heard = lab.spare(champion, challenger)[: 2 * len(usual)], list[Row]()

    def is_in_doubt() -> bool:
        ahead = lead(champion, challenger, usual + heard)
        return ahead > 0 and not (ahead >= SURE and promotes(lab, champion, challenger, heard))

    with suppress(BudgetError):
        while lab.plan.careful and len(heard) < len(spare) and is_in_doubt():
            lab.answer([champion, challenger], spare[: len(heard) + SPARE_STEP])
            heard = spare[: len(heard) + SPARE_STEP]
    return promotes(lab, champion, challenger, heard)
