"""How votes, guidance, edits and locks change a search."""

from typing import Literal

from core.errors import InputError
from core.prompt import Prompt
from core.search.budget import affords
from core.search.lab import Lab
from core.search.race import CLEARLY_SHORTER
from core.search.tree import Node
from core.search.wave import admit

Choice = Literal["a", "b", "neither"]
PATIENCE = 2  # Rounds in a row with nothing to promote, after which more spending is unlikely to pay.


def conclude(lab: Lab, choice: Choice | None) -> None:
    """End the round with the team's choice, or with the promotion rule where it made none."""
    search = lab.search
    champion = search.champion
    if search.challenger_id is not None:
        challenger = search.tree[search.challenger_id]
        wins = search.promotes if choice is None else choice == "b"
        winner, loser = (challenger, champion) if wins else (champion, challenger)
        if choice is not None or wins:
            search.tree.leave(loser, winner)
        if choice in ("a", "b"):
            _learn(lab, winner, loser)
        search.taste.avoid = challenger.move if choice == "neither" else ""
        search.champion_id = winner.id
        search.champions += [winner.id] * wins
    moved = search.champion is not champion or search.promotes or search.has_news or choice == "neither"
    search.dry_rounds = 0 if moved else search.dry_rounds + 1
    next_round(lab)


def next_round(lab: Lab) -> None:
    search = lab.search
    search.challenger_id, search.promotes = None, False
    if search.round >= search.last_round:
        search.end("rounds")
    elif is_perfect(lab):
        search.end("perfect")
    elif _may_stop_early(lab) and search.dry_rounds >= PATIENCE:
        search.end("no gain")
    elif not affords(lab):
        search.end("budget")
    else:
        search.phase, search.round, search.wave = "wave", search.round + 1, 0


def is_perfect(lab: Lab) -> bool:
    return _may_stop_early(lab) and lab.search.champion.score == 1


def _may_stop_early(lab: Lab) -> bool:
    """Not while the team waits to see what came of a note or an edit."""
    search = lab.search
    return lab.plan.careful and not search.has_news and not any(node.move == "edit" for node in search.contenders())


def reopen(lab: Lab) -> None:
    """One more round for a search that has ended."""
    search = lab.search
    search.round += 1
    search.last_round = search.round
    search.phase, search.wave, search.ending, search.challenger_id = "wave", 0, None, None


def edited(prompt: Prompt, text: str) -> Prompt:
    """A person's words become owned text, which no move takes away without a vote."""
    return prompt.but(owned=text, instruction="", definitions={})


def add_edit(lab: Lab, parent: Node, text: str) -> Node:
    node = Node(
        parent=parent.id,
        move="edit",
        prompt=edited(parent.prompt, text),
        why="A reviewer wrote it.",
        round=lab.search.round,
        sources=parent.sources,
        heard=len(lab.search.taste.notes),
    )
    if not (rows := lab.validation(lab.search.champion, node)[0]):
        raise InputError("Too few rows are left to score an edit on.")
    lab.answer([parent, node], rows)
    admit(lab, [node])
    return node


def _learn(lab: Lab, winner: Node, loser: Node) -> None:
    """A team that gives up score for a shorter prompt has shown what length is worth to it."""
    taste = lab.search.taste
    taste.pairs.append((winner.id, loser.id))
    saved, given_up = lab.doublings(loser) - lab.doublings(winner), (loser.score or 0) - (winner.score or 0)
    if saved >= CLEARLY_SHORTER and given_up > 0:
        taste.brevity = max(taste.brevity, min(1.2 * given_up / saved, 0.15))
