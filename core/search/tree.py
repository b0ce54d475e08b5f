"""The tree of prompts: UCT selection and back-up (ProtoPrompt, equations 2, 4 and 5)."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import BaseModel, RootModel

from core.prompt import Prompt
from core.rows import Row
from core.search.plan import Move, Plan
from core.spend import Spend


class Node(BaseModel):
    id: int = 0
    parent: int | None = None
    move: Move | Literal["seed", "edit", "combine"]
    prompt: Prompt
    why: str = ""
    round: int = 0
    sources: list[int] = []  # Rows that it was written from, which must not rank it.
    heard: int = 0  # How many of the team's notes its writer saw,
    heeded: str = ""  # and what it says that it did about them.
    answers: dict[int, str | None] = {}  # By row number.
    row_tokens: tuple[float, float] = (0, 0)  # In and out, for one row.
    spent: Spend = Spend()  # By the run, once this node was scored.
    reward: float = 0.0
    score: float | None = None  # On all validation rows. Only champions and challengers have one.
    visits: int = 0  # N
    value: float = 0.0  # Q
    closed: bool = False

    def answers_to(self, rows: Sequence[Row]) -> list[str | None]:
        return [self.answers[row.number] for row in rows]

    def unanswered(self, rows: Sequence[Row]) -> list[Row]:
        return [row for row in rows if row.number not in self.answers]

    def has_answered(self, rows: Sequence[Row]) -> bool:
        return all(row.number in self.answers for row in rows)


def uct(value: float, visits: int, parent_visits: int, exploration: float) -> float:
    return value + exploration * math.sqrt(math.log(max(parent_visits, 1)) / (1 + visits))


class Tree(RootModel[list[Node]]):
    """A node's id is its place in the list, and the seed is the root."""

    def __getitem__(self, id: int) -> Node:
        return self.root[id]

    @property
    def nodes(self) -> list[Node]:
        return self.root

    def add(self, node: Node) -> None:
        node.id = len(self.root)
        self.root.append(node)

    def children(self, node: Node) -> list[Node]:
        return [child for child in self.root if child.parent == node.id]

    def path(self, node: Node) -> list[Node]:
        """From the root down to the node."""
        return [node] if node.parent is None else [*self.path(self[node.parent]), node]

    def subtree(self, node: Node) -> Iterator[Node]:
        yield node
        for child in self.children(node):
            yield from self.subtree(child)

    def is_outdone(self, node: Node) -> bool:
        return any(other.reward > node.reward and not other.closed for other in self.subtree(node))

    def back_up(self, node: Node) -> None:
        for step in self.path(node):
            step.value = (step.value * step.visits + node.reward) / (step.visits + 1)
            step.visits += 1

    def select(self, count: int, plan: Plan) -> list[Node]:
        """Nodes to expand side by side. Each choice leaves a virtual loss on its path, to spread the next ones."""
        losses: Counter[int] = Counter()
        chosen: list[Node] = []
        open_ids = {n.id for n in self.root if not n.closed and len(self.path(n)) <= plan.depth}
        reachable = {step.id for id in open_ids for step in self.path(self[id])}

        def bound(child: Node, parent: Node) -> float:
            visits = child.visits + losses[child.id]
            value = child.value - plan.exploration * losses[child.id] / max(visits, 1)
            return uct(value, visits, parent.visits + losses[parent.id], plan.exploration)

        while reachable and len(chosen) < count:
            node = self[0]
            while ways := [child for child in self.children(node) if child.id in reachable]:
                if node.id in open_ids and len(ways) < plan.children and not (plan.careful and self.is_outdone(node)):
                    break
                node = max(ways, key=lambda child, parent=node: bound(child, parent))  # type: ignore[misc]
            chosen.append(node)
            losses.update(step.id for step in self.path(node))
        return chosen

    def leave(self, loser: Node, winner: Node) -> None:
        """Close the loser's branch, except for the winner's subtree and edits that await their card."""
        spared = {node.id for node in self.subtree(winner)}
        if loser.id in spared:
            spared -= {node.id for node in self.subtree(loser)}
        for node in self.subtree(loser):
            if node.id not in spared and not (node.move == "edit" and node.score is None):
                node.closed = True
        winner.closed = False
