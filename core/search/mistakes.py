"""Finds a prompt's errors on the train rows, grouped by which labels it confuses."""

from collections import defaultdict
from collections.abc import Sequence

from core.rows import Row
from core.search.lab import Lab
from core.search.tree import Node

ENOUGH = 5


def look_for_errors(lab: Lab, nodes: Sequence[Node]) -> None:
    """Label train rows until each node has enough errors to learn from, and more for each child that it has."""

    def wants_more(node: Node, rows: Sequence[Row]) -> bool:
        wanted = ENOUGH + 2 * len(lab.search.tree.children(node))
        return sum(map(len, confusions(lab, node))) < wanted and not node.has_answered(rows)

    jobs, size = [(node, _likely_errors_first(lab, node)) for node in nodes], lab.plan.train_step
    while jobs := [job for job in jobs if wants_more(*job)]:
        lab.answer_each([(node, node.unanswered(rows)[:size]) for node, rows in jobs])
        size *= 2


def _likely_errors_first(lab: Lab, node: Node) -> list[Row]:
    """A child shares most of its forebears' errors, so those rows come first, and the rows that they got right last."""
    known = {number: answer for step in lab.search.tree.path(node) for number, answer in step.answers.items()}
    rows = _within_reach(lab, node)
    return sorted(rows, key=lambda row: (known.get(row.number) == row.label, row.number not in known))


def _within_reach(lab: Lab, node: Node) -> list[Row]:
    """The train rows worth paying for. While a node has shown no error, each round looks further."""
    reach = lab.plan.validation_rows * (1 if confusions(lab, node) else lab.search.round)
    return lab.unquoted(lab.train, node)[:reach]


def seems_faultless(lab: Lab, node: Node) -> bool:
    return not confusions(lab, node) and node.has_answered(_within_reach(lab, node))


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
