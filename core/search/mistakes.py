"""Finds a prompt's errors on the train rows, grouped by which labels it confuses."""

from collections import defaultdict
from collections.abc import Sequence

from core.rows import Row
from core.search.lab import Lab
from core.search.tree import Node

ENOUGH = 5


def look_for_errors(lab: Lab, node: Node) -> None:
    """Label train rows until the node has enough errors to learn from, and more for each child that it has."""
    wanted = ENOUGH + 2 * len(lab.search.tree.children(node))
    rows = lab.unquoted(lab.train, node)[: lab.plan.validation_rows]
    # A child shares most of its forebears' errors, so those rows come first, and the rows that they got right last.
    known = {number: answer for step in lab.search.tree.path(node) for number, answer in step.answers.items()}
    rows.sort(key=lambda row: (known.get(row.number) == row.label, row.number not in known))
    size = lab.plan.train_step
    while sum(map(len, confusions(lab, node))) < wanted and not node.has_answered(rows):
        lab.answer([node], [row for row in rows if row.number not in node.answers][:size])
        size *= 2


def confusions(lab: Lab, node: Node) -> list[list[Row]]:
    """The known errors, one group for each pair of labels, largest first."""
    groups: dict[frozenset[str | None], list[Row]] = defaultdict(list)
    for row in lab.train:
        if (answer := node.answers.get(row.number, row.label)) != row.label:
            groups[frozenset([row.label, answer] if answer else [None])].append(row)
    return sorted(groups.values(), key=len, reverse=True)


def error_group(groups: Sequence[Sequence[Row]], turn: int) -> list[Row]:
    """Errors with one confusion, another for each turn. A group too small to show a pattern borrows from the next."""
    first = turn % len(groups)
    chosen: list[Row] = []
    for group in [*groups[first:], *groups[:first]]:
        skip = turn // len(groups) * ENOUGH % len(group)
        chosen += [*group[skip:], *group[:skip]][: ENOUGH - len(chosen)]
        if len(chosen) >= 3:
            break
    return chosen
