"""Uses a finished run's prompt: on a new file, or with another model. Each use has a budget of its own."""

from dataclasses import replace
from functools import partial
from pathlib import PurePath

from bot.endpoints import is_priced, models_for, offered_models
from bot.runs.jury import Jury
from bot.runs.overview import column_name
from bot.runs.succession import learn_dialect
from bot.runs.wording import spent_text
from core.errors import InputError
from core.rows import Row
from core.search.lab import Lab
from core.search.result import compare
from core.spend import Spend
from core.split import by_label, digest, sample, stratified
from core.tables import read_table, read_unlabelled, write_csv
from core.text import counted
from storage.tables import Ask, Run
from storage.values import Outcome

BATCH = 256


def answer(jury: Jury, run: Run, lab: Lab, ask: Ask, holder: str) -> tuple[Outcome, bytes | None]:
    name = ask.details.text
    if ask.kind == "other model" and name not in (offered := offered_models(jury.settings)):
        raise InputError(f"The model {name} is not on offer. The operator's list is: {', '.join(offered)}.")
    models = models_for(jury.settings, name) if ask.kind == "other model" else lab.models
    jury.runs.open_account(ask.id, run.id, jury.budget(models, ask.details.max_usd), holder)
    caller = jury.caller(models, run.workspace, ask.id, run.id, holder)
    lab = replace(lab, models=models, caller=caller, search=lab.search.model_copy())
    file = None
    if ask.kind == "apply":
        outcome, file = _apply(lab, ask, jury.runs.file(ask.id))
    elif ask.kind == "retest":
        outcome = _retest(run, lab, ask, jury.runs.file(ask.id))
    else:
        outcome = _on_other_model(lab)
    cost = spent_text(caller.ledger.spent(), is_priced(models))
    return outcome.model_copy(update={"text": f"{outcome.text} It took {cost}."}), file


def _apply(lab: Lab, ask: Ask, raw: bytes) -> tuple[Outcome, bytes]:
    sheet = read_unlabelled(raw, ask.details.text, expected=lab.task.columns, inputs=ask.details.inputs)
    champion = lab.search.champion
    rows = list({row.inputs: row for row in sheet.rows if row.text.strip()}.values())
    seen = sum(len(row.text) for row in lab.train) / len(lab.train)
    tokens = len(rows) * champion.row_tokens[0] + sum(len(row.text) - seen for row in rows) / 4
    likely = lab.models.task.cost(int(tokens), int(len(rows) * champion.row_tokens[1]))
    budget = lab.caller.ledger.left() + lab.caller.ledger.spent()
    if not (needed := likely + Spend(usd=likely.usd / 5)).fits(budget):
        raise InputError(f"Labelling {counted(len(rows), 'row')} needs a budget of about {needed.beyond(budget)}.")
    labels: dict[tuple[str, ...], str | None] = {}
    for start in range(0, len(rows), BATCH):
        batch = rows[start : start + BATCH]
        for row, reply in zip(batch, lab.replies(champion.prompt, batch), strict=True):
            labels[row.inputs] = lab.task.reader.read(reply.text)
    given = [labels.get(row.inputs) or "" for row in sheet.rows]
    lines = ([*row.cells, label] for row, label in zip(sheet.rows, given, strict=True))
    text = f"Labelled {counted(len(given) - given.count(''), 'row')}."
    if "" in given:
        text += f" {counted(given.count(''), 'row')} had no text or got no valid label; those cells are empty."
    if not any(isinstance(column, str) for column in sheet.columns):
        text += " No header was recognised, so the first line counts as a row."
    known = dict(zip(sheet.input_columns, lab.task.columns, strict=True))
    header = [column if isinstance(column, str) else known.get(column, column) for column in sheet.columns]
    outcome = Outcome(text=f"{text} {sheet.note}".strip(), file_name=f"{PurePath(ask.details.text).stem}-labelled.csv")
    return outcome, write_csv([*header, "predicted_label"], lines)


def _retest(run: Run, lab: Lab, ask: Ask, raw: bytes) -> Outcome:
    names = [str(column) for column in lab.task.columns]
    read = partial(read_table, raw, ask.details.text, inputs=ask.details.inputs, placeholders=names)
    try:
        table = read(label=run.setup.label_column if isinstance(run.setup.label_column, str) else None)
    except InputError:  # The new file may call its label column something else.
        table = read()
    if len(table.input_columns) != len(names):
        raise InputError(f"The file needs the same input columns as the run's: {', '.join(names)}.")
    known = {label.casefold(): label for label in lab.task.labels}
    if strange := [label for label in by_label(table.rows) if label.casefold() not in known]:
        raise InputError(f"The file has labels that the prompt does not know, such as {strange[0]}.")
    used = {digest(row) for row in lab.split.train + lab.split.validation + lab.test}
    fresh: list[Row] = [r._replace(label=known[r.label.casefold()]) for r in table.rows if digest(r) not in used]
    if not fresh:
        raise InputError("The run has already seen every row of this file, so it would be no test.")
    comparison = compare(lab, stratified(sample(fresh, 0, lab.plan.metric)))
    text = f"{comparison.verdict()} The labels came from {column_name(table.label_column)}."
    if seen := len(table.rows) - len(fresh):
        text += f" Left out: {counted(seen, 'row')} that the run had seen."
    if table.left_out:
        text += f" Unusable: {counted(len(table.left_out), 'row')}, the first at row {table.left_out[0].number}."
    return Outcome(text=text, figures=comparison.figures("new rows"))


def _on_other_model(lab: Lab) -> Outcome:
    learn_dialect(lab)
    comparison = compare(lab, lab.test)
    text = f"On {lab.models.task.name}, in a second look at the test rows. {comparison.verdict()}"
    return Outcome(text=text, figures=comparison.figures())
