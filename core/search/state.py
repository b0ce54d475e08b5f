"""All that a search remembers between steps."""

from typing import Literal

from pydantic import BaseModel

from core.models.dialect import Dialect
from core.search.plan import Move
from core.search.tree import Node, Tree

Phase = Literal["start", "wave", "card", "vote", "test", "done"]
Ending = Literal["rounds", "budget", "no gain", "perfect", "asked"]
BREVITY = 0.003


class Record(BaseModel):
    """What one move has done in this run."""

    tries: int = 0
    discarded: int = 0
    gain: float = 0.0
    cost: float = 0.0


class Taste(BaseModel):
    """What the team has told the search."""

    notes: list[str] = []  # Guidance and reasons for votes.
    heard: int = 0  # How many notes a card has answered.
    pairs: list[tuple[int, int]] = []  # Preferred and rejected nodes.
    locks: list[str] = []
    brevity: float = BREVITY  # The score that is worth giving up to halve a prompt's cost.
    avoid: str = ""  # The move that the team last turned down outright.


class Search(BaseModel):
    tree: Tree
    phase: Phase = "start"
    round: int = 1
    last_round: int
    wave: int = 0
    champion_id: int = 0
    challenger_id: int | None = None
    promotes: bool = False  # What the promotion rule says of the challenger.
    champions: list[int] = [0]
    descending: int | None = None  # Where a rollout goes on.
    dry_rounds: int = 0
    ending: Ending | None = None
    records: dict[Move, Record] = {}
    taste: Taste = Taste()
    task_dialect: Dialect = Dialect()
    optimizer_dialect: Dialect = Dialect()
    word_vectors: bool = False  # No embedding model answered, so none is asked again.

    @property
    def champion(self) -> Node:
        return self.tree[self.champion_id]

    @property
    def has_news(self) -> bool:
        return len(self.taste.notes) > self.taste.heard

    def contenders(self) -> list[Node]:
        """This round's prompts, and people's edits that no card has shown."""
        return [
            node
            for node in self.tree.nodes[1:]
            if node.score is None and not node.closed and (node.round == self.round or node.move == "edit")
        ]

    def end(self, ending: Ending) -> None:
        self.phase, self.ending = "test", ending
