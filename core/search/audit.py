"""Finds train rows whose label is doubtful. Validation and test rows are never looked at this way."""

from typing import NamedTuple

from core.search.lab import Lab

JUDGES = 3
NEAR_BEST = 0.1
MOST_ROWS = 200
MOST_DOUBTS = 12


class Doubt(NamedTuple):
    row: int
    text: str
    label: str
    suggestion: str


def audit(lab: Lab) -> list[Doubt]:
    """Rows on which the good prompts agree with each other and against the label."""
    ranked = sorted(lab.search.tree.nodes, key=lambda node: (node.score is not None, node.reward), reverse=True)
    best = max(node.reward for node in ranked)
    judges = [node for node in ranked if node.reward >= best - NEAR_BEST][:JUDGES]
    judges = judges if len(judges) > 1 else ranked[:2]
    # Under folds, train rows also rank prompts, and correcting them towards the prompts would inflate those scores.
    rows = [] if lab.split.uses_folds or len(judges) < 2 else lab.unquoted(lab.train, *judges)[:MOST_ROWS]
    for judge in judges:  # Each judge is asked only about the rows still in doubt.
        lab.answer([judge], rows)
        rows = [r for r in rows if r.label != judge.answers[r.number] == judges[0].answers[r.number] is not None]
    doubts = [Doubt(r.number, lab.task.show(r.inputs), r.label, str(judges[0].answers[r.number])) for r in rows]
    # A confusion that recurs is more likely the model's blind spot than a slip of the annotator's.
    pairs = [(doubt.label, doubt.suggestion) for doubt in doubts]
    return sorted(doubts, key=lambda doubt: pairs.count((doubt.label, doubt.suggestion)))[:MOST_DOUBTS]
