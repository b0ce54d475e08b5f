"""One wave: select nodes, expand them side by side, race the children, and back up in a fixed order."""

from collections.abc import Sequence
from functools import partial

from core.search.budget import wave_reserve
from core.search.checks import fault, names_unknown_label
from core.search.choice import choose_moves
from core.search.lab import Lab, side_by_side
from core.search.mistakes import look_for_errors
from core.search.moves import MOVES, Draft
from core.search.plan import Move
from core.search.race import race
from core.search.state import Record
from core.search.tree import Node
from core.search.writer import Writer, optimizer_dialect

ADDING = ("feedback", "define", "examples")
LEAST_DEPTH = 2  # A rollout goes past this before it may stop.


def run_wave(lab: Lab) -> None:
    search, tree = lab.search, lab.search.tree
    search.optimizer_dialect = optimizer_dialect(lab)  # Stored, and so free, unless the operator changed the model.
    parents = _select(lab)
    moves = choose_moves(lab, parents)
    tries = sum(record.tries for record in search.records.values())
    writers = [Writer(lab, parent, repeat=tries + place + 1) for place, parent in enumerate(parents)]
    drafts = _expand(lab, writers, moves)

    children: list[Node | None] = []
    spoiled: list[bool] = []  # The optimizer model wrote something, and it could not be used.
    for parent, move, writer, draft in zip(parents, moves, writers, drafts, strict=True):
        siblings = [child for child in children if child]
        sound = draft is not None and _is_sound(lab, parent, draft, siblings)
        kept = draft and sound and _reserve_for(lab, draft, siblings)
        children.append(_child(lab, parent, move, writer, draft) if draft and kept else None)
        spoiled.append(writer.asked and not sound)
    born = [child for child in children if child]
    born += _combined(lab, born) if lab.plan.combines else []
    best_before = max(node.reward for node in tree.nodes)
    admit(lab, born)

    for parent, move, writer, child, discarded in zip(parents, moves, writers, children, spoiled, strict=True):
        record = search.records.setdefault(move, Record())
        record.tries += 1
        record.cost += writer.cost + (len(child.answers) * lab.weigh("task", *child.row_tokens) if child else 0)
        record.gain += max(lab.merit(child) - lab.merit(parent), 0) if child else 0
        record.discarded += discarded
    search.descending = _descend(lab, born, best_before) if lab.plan.rollouts else None
    search.wave += search.descending is None


def admit(lab: Lab, nodes: Sequence[Node]) -> None:
    """Race new nodes against the best prompt so far, then put them into the tree."""
    search = lab.search
    if not (rows := lab.validation(search.champion, *nodes)[0]):
        return
    finishers = [search.champion, *(node for node in search.contenders() if node.has_answered(rows))]
    race(lab, nodes, next(n for n in sorted(finishers, key=lab.merit, reverse=True) if lab.validation(n, *nodes)[0]))
    for node in nodes:
        node.spent = lab.caller.ledger.spent()
        search.tree.add(node)
        search.tree.back_up(node)


def _select(lab: Lab) -> list[Node]:
    search, plan = lab.search, lab.plan
    if search.descending is not None:
        return [search.tree[search.descending]] * plan.width
    if search.wave == 0:
        edits = [node for node in search.contenders() if node.move == "edit"]
        return [*[search.champion] * plan.width, *edits[-1:]]
    return search.tree.select(1, plan) * plan.width if plan.rollouts else search.tree.select(plan.width, plan)


def _expand(lab: Lab, writers: Sequence[Writer], moves: Sequence[Move]) -> list[Draft | None]:
    turns, learners = [], {}
    for place, (writer, move) in enumerate(zip(writers, moves, strict=True)):
        parent, prompt = writer.parent, writer.parent.prompt
        earlier = sum(child.move == move for child in lab.search.tree.children(parent))
        turns.append(earlier + sum(writers[i].parent is parent and moves[i] == move for i in range(place)))
        if move == "feedback" or (move == "define" and prompt.definitions) or (move == "examples" and prompt.examples):
            learners[parent.id] = parent
    look_for_errors(lab, list(learners.values()))
    return side_by_side(partial(MOVES[m], writer, turn) for writer, m, turn in zip(writers, moves, turns, strict=True))


def _is_sound(lab: Lab, parent: Node, draft: Draft, siblings: Sequence[Node]) -> bool:
    known = [lab.task.template(node.prompt) for node in (*lab.search.tree.nodes, *siblings)]
    return not (
        lab.task.template(draft.prompt) in known
        or fault(lab.task, parent.prompt, draft.prompt, lab.search.taste.locks)
        or names_unknown_label(lab.task, parent.prompt, draft.prompt)
    )


def _reserve_for(lab: Lab, draft: Draft, siblings: Sequence[Node]) -> bool:
    """Hold back enough to confirm and test this prompt too, if the budget allows."""
    reserve = wave_reserve(lab, draft.prompt, *(node.prompt for node in siblings))
    if affordable := reserve.fits(lab.caller.ledger.left()):
        lab.caller.held = reserve
    return affordable


def _child(lab: Lab, parent: Node, move: Move, writer: Writer, draft: Draft) -> Node:
    return Node(
        parent=parent.id,
        move=move,
        prompt=draft.prompt,
        why=draft.why,
        round=lab.search.round,
        sources=sorted({*parent.sources, *(row.number for row in draft.sources)}),
        heard=max(writer.heard, parent.heard),
        heeded=writer.heeded or (parent.heeded if parent.round == lab.search.round else ""),
    )


def _combined(lab: Lab, children: Sequence[Node]) -> list[Node]:
    """Siblings' changes in one prompt. It needs no optimizer call, and gains too small to see apart add up."""
    for parent in (lab.search.tree[child.parent or 0] for child in children):
        prompt, parts = parent.prompt, list[Node]()
        for child in children:
            changed = {name: part for name, part in child.prompt if part != getattr(parent.prompt, name)}
            free = all(getattr(prompt, name) == getattr(parent.prompt, name) for name in changed)
            if child.parent == parent.id and child.move in ADDING and free:
                prompt, parts = prompt.but(**changed), [*parts, child]
        why = " ".join(part.why for part in parts)
        draft = Draft(prompt, why, [])
        if len(parts) > 1 and _is_sound(lab, parent, draft, children) and _reserve_for(lab, draft, children):
            sources = sorted({*part.sources for part in parts})
            informed = max(parts, key=lambda part: (part.heard, len(part.heeded)))
            update = {"move": "combine", "prompt": prompt, "why": why, "sources": sources}
            return [informed.model_copy(update=update, deep=True)]
    return []


def _descend(lab: Lab, children: Sequence[Node], best_before: float) -> int | None:
    """PromptAgent's rollout: go on from the best child, until a new best or a poor reward past the least depth."""
    if not children:
        return None
    best = max(children, key=lambda node: node.reward)
    path = lab.search.tree.path(best)
    depth = len(path) - 1
    telling = best.reward > best_before or best.reward < (path[0].reward + path[-2].reward) / 2
    return None if depth >= lab.plan.depth or (depth > LEAST_DEPTH and telling) else best.id
