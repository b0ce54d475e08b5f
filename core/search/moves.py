"""The ways to make a child from a prompt. Each gives None where it has nothing to offer."""

import random
from collections.abc import Callable
from typing import Any, NamedTuple

from pydantic import Field, create_model

from core.prompt import Prompt
from core.rows import Row
from core.search import examples
from core.search.feedback import Feedback, candidates, prototype
from core.search.lab import Lab
from core.search.mistakes import ENOUGH, confusions, error_group
from core.search.plan import Move
from core.search.writer import Prose, Shape, Writer, optimizer_dialect
from core.split import by_label
from core.text import counted

MOST_DEFINED = 80  # Labels in one call.
ROWS_TO_DEFINE = 36


class Draft(NamedTuple):
    prompt: Prompt
    why: str
    sources: list[Row]


class Rewrite(Shape):
    instruction: Prose


class Cuts(Shape):
    cuts: list[str]


def needs_errors(lab: Lab, move: Move, prompt: Prompt) -> bool:
    """First definitions come from any rows, and later ones from errors."""
    return move == "feedback" or (move == "define" and prompt.definitions not in ({}, lab.task.seed.definitions))


def feedback(writer: Writer, turn: int) -> Draft | None:
    lab, parent, plan = writer.lab, writer.parent, writer.lab.plan
    if not (groups := confusions(lab, parent)):
        return None
    errors = error_group(groups, turn)
    if plan.rollouts:
        known = [*group for group in groups]
        errors = _chance(writer).sample(known, min(ENOUGH, len(known)))
    # Rows that do carry the labels given in error show where the border runs.
    given = dict.fromkeys(parent.answers_to(errors))
    others = [row for label in given for row in [r for r in lab.train if r.label == label and r not in errors][:2]][:4]
    evidence: dict[str, Any] = {"errors": [(row, parent.answers[row.number]) for row in errors], "others": others}
    tokens = 400 + 16 * plan.masks * plan.replacements
    written = writer.ask("feedback", Feedback, tokens, final=False, m=plan.masks, k=plan.replacements, **evidence)
    if not (written and written.feedback.strip()):
        return None
    wordings = candidates(written, plan.masks, plan.replacements)
    chosen = prototype(wordings, lab.embed(wordings)) if len(wordings) > 1 else wordings[0]
    path = {node.prompt.instruction: node.reward for node in lab.search.tree.path(parent) if node.prompt.instruction}
    rewrite = writer.ask("rewrite", Rewrite, _room(parent.prompt), feedback=chosen, path=path, **evidence)
    return (
        Draft(parent.prompt.but(instruction=rewrite.instruction.strip()), chosen, errors + others) if rewrite else None
    )


def define(writer: Writer, turn: int) -> Draft | None:
    lab, parent = writer.lab, writer.parent
    rows = by_label(lab.train)
    labels, errors = sorted(rows, key=lambda label: -len(rows[label]))[:MOST_DEFINED], []
    if needs_errors(lab, "define", parent.prompt):
        if not (groups := confusions(lab, parent)):
            return None
        errors = error_group(groups, turn)
        confused = {*(row.label for row in errors), *parent.answers_to(errors)}
        wished = lab.task.reader.mentioned("\n".join(lab.search.taste.notes[parent.heard :]))
        labels = [label for label in rows if label in confused | wished]
    elif not (turn or lab.search.taste.notes or lab.search.taste.pairs):
        # First definitions come from the rows and the seed alone, so one stored reply serves every node.
        writer.parent, writer.repeat = lab.search.tree[0], 0
    labels.sort()
    each = min(max(ROWS_TO_DEFINE // len(labels), 2), 8)
    shown = {label: [row for row in rows[label] if row not in errors][:each] for label in labels}
    fields: dict[str, Any] = {f"label_{i}": (Prose, Field("", alias=label)) for i, label in enumerate(labels)}
    shape = create_model("Answer", __base__=Shape, definitions=create_model("Definitions", __base__=Shape, **fields))
    wrong = [(row, parent.answers[row.number]) for row in errors]
    reply = writer.ask("define", shape, 100 + 90 * len(labels), shown=shown, errors=wrong, others=[])
    written = reply.model_dump(by_alias=True)["definitions"] if reply else {}
    new = {label: " ".join(text.split()) for label, text in written.items() if text.strip()}
    why = f"It sharpens the border between {', '.join(new)}." if errors else "It says what each label means."
    sources = errors + examples.in_turns(shown.values())
    return Draft(parent.prompt.but(definitions=parent.prompt.definitions | new), why, sources) if new else None


def choose_examples(writer: Writer, turn: int) -> Draft | None:
    lab, prompt = writer.lab, writer.parent.prompt
    if prompt.examples:
        errors = examples.in_turns(confusions(lab, writer.parent))
        chosen = examples.extended(lab.task, prompt.examples, lab.train, errors, _chance(writer))
        change = "adds examples" if set(prompt.examples) <= set(chosen) else "swaps some examples for new ones"
        why = f"It {change}, above all of the kinds of row that the prompt got wrong."
    else:
        chosen = examples.typical(lab.task, lab.unquoted(lab.train, writer.parent), turn, _chance(writer))
        why = f"It shows the model {counted(len(chosen), 'typical example')} from your table."
    numbers = {example.row for example in chosen}
    return Draft(prompt.but(examples=chosen), why, [row for row in lab.train if row.number in numbers])


def paraphrase(writer: Writer, turn: int) -> Draft | None:
    prompt = writer.parent.prompt
    rewrite = writer.ask("paraphrase", Rewrite, _room(prompt))
    why = "It words the instruction another way."
    return Draft(prompt.but(instruction=rewrite.instruction.strip()), why, []) if rewrite else None


def shorten(writer: Writer, turn: int) -> Draft | None:
    prompt = writer.parent.prompt
    written = writer.lab.task.editable(prompt.but(owned=""))
    if writer.lab.plan.review != "never" and len(prompt.owned) > max(600, 4 * len(written)) and not prompt.examples:
        reply = writer.ask("cut", Cuts, 800)
        owned = prompt.owned
        for cut in reply.cuts if reply else ():
            owned = owned.replace(cut, "") if owned.count(cut) == 1 else owned
        return Draft(prompt.but(owned=owned), "It drops passages of your prompt that seem to change no label.", [])
    shorter = prompt.but(examples=examples.halved(prompt.examples))
    words = max(len(written) // 12, 15)  # About half, also in scripts that put no space between words.
    if len(written) > 200 or writer.lab.search.has_news:
        if not (rewrite := writer.ask("shorten", Rewrite, 200 + len(written) // 2, words=words)):
            return None
        shorter = shorter.but(instruction=rewrite.instruction.strip(), definitions={})
    return Draft(shorter, "It says the same in less, so each row costs less.", [])


def reason(writer: Writer, turn: int) -> Draft | None:
    return Draft(writer.parent.prompt.but(reasons_first=True), "It has the model reason before it answers.", [])


def first_prompt(lab: Lab) -> str:
    """A seed for someone who brought none."""
    lab.search.optimizer_dialect = optimizer_dialect(lab)
    rewrite = Writer(lab, lab.search.champion, repeat=0).ask("draft", Rewrite, 200, rows=lab.train[:16])
    return rewrite.instruction.strip() if rewrite else ""


def _room(prompt: Prompt) -> int:
    return 500 + len(prompt.instruction.encode()) // 2


def _chance(writer: Writer) -> random.Random:
    return random.Random(f"{writer.lab.plan.seed}:{writer.repeat}")


MOVES: dict[Move, Callable[[Writer, int], Draft | None]] = {
    "feedback": feedback,
    "define": define,
    "examples": choose_examples,
    "paraphrase": paraphrase,
    "shorten": shorten,
    "reason": reason,
}
