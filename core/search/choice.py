"""Chooses each child's move by what the moves have gained for their cost in this run."""

from collections import Counter
from collections.abc import Sequence

from core.search.lab import Lab
from core.search.mistakes import seems_faultless
from core.search.moves import needs_errors
from core.search.plan import USUAL_GAIN, Move
from core.search.state import BREVITY, Record
from core.search.tree import Node

_READS_NOTES = ("feedback", "define", "paraphrase", "shorten")


def choose_moves(lab: Lab, parents: Sequence[Node]) -> list[Move]:
    records = lab.search.records
    usual_cost = sum(r.cost for r in records.values()) / max(sum(r.tries for r in records.values()), 1) or 1
    chosen: list[Move] = []

    def worth(move: Move, parent: Node) -> float:
        record = records.get(move, Record())
        prior = USUAL_GAIN[move] * (5 if move == "shorten" and lab.search.taste.brevity > BREVITY else 1)
        planned = Counter(m for m, p in zip(chosen, parents, strict=False) if p is parent)[move]
        tried = sum(child.move == move for child in lab.search.tree.children(parent))
        effort = 1 + (record.tries + record.cost / usual_cost) / 2 + chosen.count(move) / 2
        return (prior + record.gain) / effort / (1 + tried + 3 * planned)

    for parent in parents:
        moves = [move for move in lab.plan.moves if _suits(lab, move, parent)] or list(lab.plan.moves)
        # Each round has at least one PF child: it is the only move that explains errors.
        forced = lab.search.wave == 0 and not chosen and len(parents) > 1 and "feedback" in moves
        chosen.append("feedback" if forced else max(moves, key=lambda move: worth(move, parent)))
    return chosen


def _suits(lab: Lab, move: Move, parent: Node) -> bool:
    search, prompt = lab.search, parent.prompt
    if search.wave == 0 and move == search.taste.avoid:
        return False
    if search.has_news and parent.heard < len(search.taste.notes) and move not in _READS_NOTES:
        return False
    if needs_errors(lab, move, prompt):
        return not seems_faultless(lab, parent)
    if move == "examples":
        return search.taste.brevity <= BREVITY  # A team that gave up score for a shorter prompt wants no more.
    if move == "paraphrase":
        return bool(prompt.instruction) or search.has_news
    if move == "shorten":
        return bool(prompt.examples) or len(lab.task.editable(prompt)) > 300
    if move == "reason":
        return lab.task.bare and not prompt.reasons_first and not lab.models.task.takes_grammar
    return True
