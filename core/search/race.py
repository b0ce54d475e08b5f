"""Racing, which finds the best prompt on few rows, and the promotion rule, which checks it on others."""

import math
from collections.abc import Sequence

from core.rows import Row
from core.scores import fixes_and_breaks
from core.search.lab import Lab
from core.search.tree import Node

EVIDENCE = 1.0  # Standard errors by which a challenger must lead to be promoted without a vote.
HOPELESS = 1.0  # Standard errors behind the leader at which a race drops a prompt.
CLEARLY_SHORTER = 0.3  # Doublings of cost.


def race(lab: Lab, runners: Sequence[Node], leader: Node) -> None:
    """Give each runner a reward: the leader's, plus the difference between the two on the same rows."""
    rows = lab.validation(leader, *runners)[0]
    size = max(lab.plan.first_rows, min(len(lab.task.labels), len(rows) // 2)) if lab.plan.careful else len(rows)
    alive = list(runners)
    while alive:
        prefix = rows if size * 1.25 > len(rows) else rows[:size]
        lab.answer([leader, *alive], prefix)
        for node in alive:
            node.reward = leader.reward + lab.score(node, prefix) - lab.score(leader, prefix)
        if prefix is rows:
            break
        alive = sorted(alive, key=lab.merit, reverse=True)[: math.ceil(len(alive) / 2)]
        alive = [node for node in alive if lead(leader, node, prefix) >= -HOPELESS]
        size *= 2
    # A lucky start must not lift a dropped prompt above those that beat it.
    ceiling = max(node.reward for node in [leader, *alive])
    for node in runners:
        node.reward = min(max(node.reward, 0.0), ceiling, 1.0)


def lead(before: Node, after: Node, rows: Sequence[Row]) -> float:
    """How far `after` is ahead, in standard errors (McNemar's statistic)."""
    fixes, breaks = fixes_and_breaks([row.label for row in rows], before.answers_to(rows), after.answers_to(rows))
    return (fixes - breaks) / math.sqrt(max(fixes + breaks, 1))


def promotes(lab: Lab, champion: Node, challenger: Node) -> bool:
    """Whether the challenger wins with no vote. It must also win on the rows that did not pick it."""
    if challenger.prompt.removes_from(champion.prompt):
        return False
    picking, confirming = lab.validation(champion, challenger)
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
    return gain > lab.search.taste.brevity * longer and confirmed > 0 and lead(champion, challenger, rows) >= EVIDENCE
