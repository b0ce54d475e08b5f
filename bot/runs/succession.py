"""Carries a run on with the operator's new task model, once its own has been retired."""

from dataclasses import replace

from bot.endpoints import is_priced, models_for
from bot.runs.jury import Jury, new_id
from core.models.dialect import find_dialect
from core.models.faults import missing
from core.search.lab import Lab, mean_tokens
from storage.tables import Ask, Run
from storage.values import Details, Outcome


def replace_retired_model(jury: Jury, run: Run) -> None:
    """While editing a run that is being resumed."""
    models, old = models_for(jury.settings), run.setup.task_model
    if run.is_over or models.task.name == old or not (run.paused or "").startswith(missing("task", old)):
        return
    run.setup = run.setup.model_copy(update={"task_model": models.task.name, "priced": is_priced(models)})
    tokens = run.account.spent.tokens + jury.budget(models).tokens
    run.account.cap = replace(run.account.cap, tokens=min(run.account.cap.tokens, tokens))
    run.asks.append(Ask(id=new_id(), kind="new model", asker=run.owner, details=Details(text=old)))


def score_anew(lab: Lab, old_model: str) -> Outcome:
    """Scores hold only for the model that earned them, so the search starts again from the champion."""
    search, seed = lab.search, lab.search.tree[0]
    learn_dialect(lab)
    for node in search.tree.nodes:
        node.answers, node.closed = {}, node is not search.champion
    search.promotes = False
    for node in (seed, search.champion):
        picking, confirming = lab.validation(search.champion)
        lab.answer([node], picking + confirming)
        node.reward, node.score = lab.score(node, picking), lab.score(node, picking + confirming)
        node.row_tokens = mean_tokens(lab.replies(node.prompt, picking))
    return Outcome(
        text=f"{lab.models.task.name} takes over from {old_model}. The seed and the champion were scored again, "
        "and the search goes on from the champion. Earlier cards show the old model's scores."
    )


def learn_dialect(lab: Lab) -> None:
    prompt = lab.search.champion.prompt
    messages = lab.requests(prompt, lab.train[:1])[0]["messages"]
    lab.search.task_dialect = find_dialect(lab.caller, lab.models.task, messages, lab.task.answer_tokens(prompt))
