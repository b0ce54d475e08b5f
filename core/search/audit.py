"""Finds train rows whose label is doubtful. Validation and test rows are never looked at this way."""

import math
from collections.abc import Sequence
from contextlib import suppress
from statistics import mode
from typing import NamedTuple

from core.errors import BudgetError, ProviderError
from core.models.model import Token
from core.rows import Row
from core.search.lab import Lab
from core.search.tree import Node

JUDGES = 3
NEAR_BEST = 0.1
MOST_ROWS = 200
MOST_DOUBTS = 12
_WRAPPING = " \n\"'`*"
WITH_LOGPROBS = {"logprobs": True, "top_logprobs": 20}


class Doubt(NamedTuple):
    row: int
    text: str
    label: str
    suggestion: str


def audit(lab: Lab) -> list[Doubt]:
    """Rows on which the good prompts all answer against the label, the most doubtful first."""
    ranked = sorted(lab.search.tree.nodes, key=lambda node: (node.score is not None, node.reward), reverse=True)
    best = max(node.reward for node in ranked)
    judges = [node for node in ranked if node.reward >= best - NEAR_BEST][:JUDGES]
    judges = judges if len(judges) > 1 else ranked[:2]
    # Under folds, train rows also rank prompts, and correcting them towards the prompts would inflate those scores.
    rows = [] if lab.split.uses_folds or len(judges) < 2 else lab.unquoted(lab.train, *judges)[:MOST_ROWS]
    for judge in judges:  # Each judge is asked only about the rows still in doubt.
        lab.answer([judge], rows)
        rows = [row for row in rows if judge.answers[row.number] not in (None, row.label)]
    answers = {row: [str(judge.answers[row.number]) for judge in judges] for row in rows}
    rows = (len(rows) > MOST_DOUBTS and _by_logprobs(lab, judges, rows)) or _by_agreement(answers)
    return [Doubt(row.number, lab.task.show(row.inputs), row.label, mode(answers[row])) for row in rows[:MOST_DOUBTS]]


def _by_agreement(answers: dict[Row, list[str]]) -> list[Row]:
    agreed = {row: (row.label, given[0]) for row, given in answers.items() if len(set(given)) == 1}
    # A confusion that recurs is more likely the model's blind spot than a slip of the annotator's.
    confusions = list(agreed.values())
    return sorted(agreed, key=lambda row: confusions.count(agreed[row]))


def _by_logprobs(lab: Lab, judges: Sequence[Node], rows: Sequence[Row]) -> list[Row]:
    """The least likely label first. Empty where the answer does not open with the label, or comes with no logprobs."""
    if lab.task.answer != "label alone" or any(judge.prompt.reasons_first for judge in judges):
        return []
    requests = [request | WITH_LOGPROBS for judge in judges for request in lab.requests(judge.prompt, rows)]
    with suppress(ProviderError, BudgetError):  # Servers refuse logprobs with any status, or silently leave them out.
        if lab.caller.ask(lab.models.task, requests[0]).tokens:
            replies = lab.caller.ask_all(lab.models.task, requests)
            chances = {
                row: sum(chance_of(row.label, reply.tokens) for reply in replies[place :: len(rows)])
                for place, row in enumerate(rows)
            }
            return sorted(rows, key=chances.__getitem__)
    return []


def chance_of(label: str, tokens: Sequence[Token]) -> float:
    """How likely the model was to start on this label: along its answer, up to the token where the two part."""
    said, path, chance = "", 1.0, 0.0

    def leads_to_label(token: Token) -> bool:
        return label.casefold().startswith((said + token.token).lstrip(_WRAPPING).casefold())

    for chosen in tokens:
        others = [t for t in chosen.top_logprobs if t.token != chosen.token and t.token.strip(_WRAPPING)]
        chance += path * sum(math.exp(other.logprob) for other in others if leads_to_label(other))
        if not leads_to_label(chosen):
            return chance
        said, path = said + chosen.token, path * math.exp(chosen.logprob)
    return chance + path
