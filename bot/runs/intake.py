"""From an order and a file to a checked proposal, and from that to a run."""

import time
from dataclasses import dataclass
from typing import get_args

from bot.endpoints import is_embedded, is_priced, models_for, offered_models
from bot.runs.jury import Jury
from core.errors import InputError
from core.prompt import transcript
from core.search.budget import fit
from core.search.lab import Lab
from core.search.moves import first_prompt
from core.search.plan import PRESETS, Move, Plan
from core.search.step import new_search
from core.seed import placeholders, read_seed
from core.spend import Spend
from core.split import sample, split
from core.tables import Table, read_table
from storage.tables import Run
from storage.values import Order, Progress, Setup

# About ten minutes on two cores, where one optimizer call takes a minute.
EMBEDDED_CALLS, EMBEDDED_PLAN = 340, {"rounds": 2, "waves": 1, "replacements": 3}
STAND_IN_SEED = "Label the text."  # Lets a table be previewed before it has a prompt.


@dataclass(frozen=True)
class Proposal:
    id: str
    workspace: str
    file_name: str
    table: Table
    order: Order
    lab: Lab
    budget: Spend


def propose(jury: Jury, id: str, workspace: str, order: Order, file_name: str, raw: bytes) -> Proposal:
    """Check all that can be checked with no model call."""
    if order.earlier_run and not order.seed:
        order = order.model_copy(update={"seed": _earlier_prompt(jury, workspace, order.earlier_run)})
    names = list(placeholders(order.seed).values())
    table = read_table(raw, file_name, inputs=order.inputs, label=order.label, placeholders=names)
    plan = _plan(order)
    rows = sample(table.rows, order.random_seed, plan.metric)
    labels = sorted({row.label for row in rows})
    meanings = {label: meaning for label, meaning in order.meanings.items() if label in labels}
    task = read_seed(order.seed or STAND_IN_SEED, labels, table.input_columns, table.label_column, meanings)
    seed_text = "\n".join(message["content"] for message in task.frame)
    parts = split(rows, seed_text, jury.runs.earlier_parts(workspace, rows), plan.metric)

    if order.model and order.model not in (offered := offered_models(jury.settings)):
        raise InputError(f"The model {order.model} is not on offer. Choose one of: {', '.join(offered)}.")
    models = models_for(jury.settings, order.model)
    if order.max_usd is not None and not is_priced(models):
        unknown = models.task if models.task.price is None else models.optimizer
        raise InputError(
            f"The price of {unknown.name} is unknown, so a budget in USD cannot be kept. Limit the calls instead, "
            f"or set PROMPTJURY_PRICES={unknown.name}=IN/OUT, in USD for a million tokens."
        )
    if (calls := order.max_calls) is None and is_embedded(models):
        calls, plan = EMBEDDED_CALLS, plan if order.preset else plan.model_copy(update=EMBEDDED_PLAN)
    budget = jury.budget(models, order.max_usd, calls)
    lab = Lab(task, plan, parts, models, jury.caller(models, workspace, id, id), new_search(task, plan))
    lab = fit(lab, budget)
    return Proposal(id, workspace, file_name, table, order, lab, budget)


def start(jury: Jury, proposal: Proposal, owner: str, channel: str | None = None) -> Run:
    lab, table = proposal.lab, proposal.table
    setup = Setup(
        file_name=proposal.file_name,
        columns=table.columns,
        label_column=table.label_column,
        task=lab.task,
        plan=lab.plan,
        task_model=lab.models.task.name,
        priced=is_priced(lab.models),
        reviewers=tuple(dict.fromkeys(proposal.order.reviewers)),
    )
    run = Run(
        id=proposal.id,
        workspace=proposal.workspace,
        channel=channel,
        owner=owner,
        setup=setup,
        progress=Progress(last_round=lab.plan.rounds),
        job=f"{proposal.id}:1:0",
        show_at=time.time() + 5,  # Time for whoever starts it in Slack to record its first message.
    )
    jury.runs.add(run, lab.split, lab.search, proposal.budget)
    return jury.runs.get(proposal.id)


def draft_seed(jury: Jury, proposal: Proposal) -> str:
    """One sentence from the train rows, for the person to confirm. The run's budget pays for it."""
    jury.runs.open_account(proposal.id, proposal.id, proposal.budget)
    if drafted := first_prompt(proposal.lab):
        return drafted
    raise InputError("The model could not draft a prompt. Write one sentence that says what it should decide.")


def _plan(order: Order) -> Plan:
    plan = PRESETS[order.preset]
    moves = tuple(move for move in plan.moves if move not in order.without)
    if not moves or set(order.without) - set(get_args(Move)):
        raise InputError(f"Leave at least one move in. The moves are: {', '.join(plan.moves)}.")
    chosen = {"metric": order.metric or plan.metric, "review": order.review or plan.review}
    return plan.model_copy(update={**chosen, "moves": moves, "seed": order.random_seed})


def _earlier_prompt(jury: Jury, workspace: str, run_id: str) -> str:
    run = jury.runs.get(run_id)
    if run.workspace != workspace or run.result is None:
        raise InputError(f"Run {run_id} has no result to start from.")
    return transcript(run.result.messages)
