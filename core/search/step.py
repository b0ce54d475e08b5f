"""The stages of a search, one to a step. A step that is cut short is simply done again, from stored replies."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from core.errors import BudgetError
from core.models.dialect import find_dialect
from core.prompt import Task
from core.search.budget import affords, test_reserve, wave_reserve
from core.search.card import Card, make_card
from core.search.lab import Lab, side_by_side
from core.search.plan import Plan
from core.search.race import CLEARLY_SHORTER, promotes, verdict
from core.search.state import Search
from core.search.steering import conclude, is_perfect
from core.search.tree import Node, Tree
from core.search.wave import run_wave
from core.search.writer import optimizer_dialect

CLOSE = 0.03  # Scores within this of each other count as close.


def new_search(task: Task, plan: Plan) -> Search:
    return Search(tree=Tree([Node(move="seed", prompt=task.seed)]), last_round=plan.rounds)


def step(lab: Lab) -> Card | None:
    """Do the stage that is due, up to the test. Gives a card when the search needs a vote."""
    search, phase = lab.search, lab.search.phase
    lab.caller.held = wave_reserve(lab) if phase == "wave" else test_reserve(lab)
    try:
        return {"start": _start, "wave": _wave, "card": _card}[phase](lab)
    except BudgetError:
        if phase == "start":
            raise
        if phase == "wave" and search.contenders():
            search.phase = "card"
        else:
            search.end("budget")
        return None


def _start(lab: Lab) -> None:
    # The optimizer model is probed now, so that a fault in its set-up shows at once.
    jobs: list[Callable[[], object]] = [partial(_score_seed, lab), partial(optimizer_dialect, lab)]
    side_by_side(jobs)
    lab.search.phase = "wave"
    if is_perfect(lab):
        lab.search.end("perfect")


def _score_seed(lab: Lab) -> None:
    search, seed = lab.search, lab.search.champion
    picking, confirming = lab.validation()
    first = lab.requests(seed.prompt, [min((picking + confirming)[:20], key=lambda row: len(row.text))])[0]["messages"]
    if not lab.models.task.takes_grammar:
        search.task_dialect = find_dialect(lab.caller, lab.models.task, first, lab.task.answer_tokens(seed.prompt))
    lab.answer([seed], picking + confirming)
    seed.reward, seed.score = lab.score(seed, picking), lab.score(seed, picking + confirming)
    seed.spent = lab.caller.ledger.spent()
    search.tree.back_up(seed)


def _wave(lab: Lab) -> None:
    run_wave(lab)
    if not (_wants_wave(lab) and affords(lab)):
        lab.search.phase = "card"


def _wants_wave(lab: Lab) -> bool:
    search, plan = lab.search, lab.plan
    if search.wave < plan.waves or not plan.careful:
        return search.wave < plan.waves
    # A round should have a challenger, and what is too little for another round goes into this one.
    another = affords(lab, waves=plan.waves if plan.review == "never" else 1, cards=2)
    return search.wave < (plan.waves + (not search.contenders()) if another else 3 * plan.waves)


def _card(lab: Lab) -> Card | None:
    search, champion, review = lab.search, lab.search.champion, lab.plan.review
    if (challenger := _challenger(lab, search.contenders())) is None:
        conclude(lab, None)
        return None
    if _gain(lab, challenger) < 0 and challenger.move != "edit" and (shorter := _shorter_tie(lab)):
        challenger = shorter
    gain = _gain(lab, challenger)
    rule = verdict if review == "never" else promotes
    search.challenger_id, search.promotes = challenger.id, rule(lab, champion, challenger)
    settled = gain <= -CLOSE or (gain >= CLOSE and search.promotes)
    if review == "never" or (review == "when-close" and settled and challenger.move != "edit"):
        conclude(lab, None)
        return None
    card = make_card(lab, champion, challenger)
    search.phase, search.taste.heard = "vote", max(search.taste.heard, challenger.heard)
    return card


def _gain(lab: Lab, challenger: Node) -> float:
    """Score the challenger and the champion on all validation rows."""
    champion = lab.search.champion
    rows = lab.all_validation(champion, challenger)
    lab.answer([champion, challenger], rows)
    champion.score, challenger.score = lab.score(champion, rows), lab.score(challenger, rows)
    return challenger.score - champion.score


def _shorter_tie(lab: Lab) -> Node | None:
    """A clearly shorter prompt that is level with the champion, for a round whose best prompt fell behind."""
    champion = lab.search.champion
    shorter = [n for n in lab.search.contenders() if lab.doublings(champion) - lab.doublings(n) >= CLEARLY_SHORTER]
    best = _challenger(lab, [node for node in shorter if node.reward > champion.reward - CLOSE])
    with suppress(BudgetError):
        if best and _gain(lab, best) > -CLOSE:
            return best
    return None


def _challenger(lab: Lab, nodes: Sequence[Node]) -> Node | None:
    """The best new prompt. A person's edit comes first, then prompts that have heard the team's notes."""
    search, held = lab.search, lab.task.readable(lab.search.champion.prompt)
    locks = [lock for lock in search.taste.locks if lock in held]

    def rank(node: Node) -> tuple[bool, bool, bool, float]:
        from_edit = any(step.move == "edit" and step.score is None for step in search.tree.path(node))
        finished = node.has_answered(lab.validation(search.champion, node)[0])
        return from_edit, node.heard == len(search.taste.notes), finished, lab.merit(node)

    contenders = [
        node
        for node in nodes
        if all(lock in lab.task.readable(node.prompt) for lock in locks) and lab.validation(search.champion, node)[0]
    ]
    best = max(contenders, key=rank, default=None)
    hopeless = best is not None and lab.plan.review == "never" and lab.merit(best) <= lab.merit(search.champion)
    return None if hopeless else best
