"""ProtoPrompt's table on its nine tasks, with the models and the key in your settings."""

import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from bot.runs import advance, intake
from bot.runs.jury import Jury, new_id
from bot.settings import load_settings
from core.errors import InputError, JuryError
from core.split import Split, stratified
from storage.tables import Run
from storage.values import Order

from .tables import table


class Published(NamedTuple):
    """From the paper's tables 1 and 5."""

    rows: tuple[int, int, int]  # Train, validation and test.
    human: float  # The accuracy of a person's prompt with no examples.
    protoprompt: float


TASKS = {
    "penguins_in_a_table": Published((70, 70, 79), 98.73, 98.73),
    "geometric_shapes": Published((150, 150, 200), 48.00, 85.00),
    "epistemic_reasoning": Published((300, 200, 500), 84.40, 89.20),
    "object_counting": Published((150, 150, 500), 78.80, 96.20),
    "temporal_sequences": Published((150, 150, 500), 91.00, 98.60),
    "causal_judgement": Published((90, 90, 100), 64.00, 69.00),
    "subj": Published((200, 200, 1000), 66.80, 80.00),
    "trec": Published((200, 200, 500), 65.60, 86.00),
    "cb": Published((125, 125, 56), 80.36, 82.14),
}


def replicate(
    folder: Path,
    max_cost: Annotated[float, typer.Option(help="The most that one task may cost, in USD.")],
    task: Annotated[list[str] | None, typer.Option(help="Only this task. May be repeated.")] = None,
) -> None:
    """Run the protoprompt preset on the paper's tasks. FOLDER holds TASK.csv and seeds.json. This spends money."""
    names = task or list(TASKS)
    if unknown := set(names) - set(TASKS):
        raise SystemExit(f"The paper has no task {min(unknown)}. Its tasks are: {', '.join(TASKS)}.")
    if missing := [name for name in ("seeds.json", *(f"{n}.csv" for n in names)) if not (folder / name).is_file()]:
        raise SystemExit(f"{folder} lacks {', '.join(missing)}.")
    header = ["task", "test rows", "seed", "protoprompt", "95% interval of the gain", "USD", "paper: human", "paper"]
    try:
        with closing(Jury(load_settings())) as jury:
            table(header, _rows(jury, folder, names, max_cost))
    except JuryError as error:
        raise SystemExit(str(error)) from None


def _rows(jury: Jury, folder: Path, names: list[str], max_cost: float) -> Iterator[list[object]]:
    seeds = json.loads((folder / "seeds.json").read_bytes())
    for name in names:
        order = Order(seed=seeds.get(name, ""), label="label", preset="protoprompt", max_usd=max_cost)
        if not order.seed:
            raise InputError(f"seeds.json has no seed prompt for {name}.")
        run = _finished(jury, name, order, (folder / f"{name}.csv").read_bytes())
        test, paper = run.result.test, TASKS[name]
        scores = [f"{100 * trial.score:.2f}" for trial in (test.seed, test.final)]
        interval = " to ".join(f"{100 * bound:+.1f}" for bound in test.interval)
        cut = " (stopped by the budget)" * (jury.runs.search(run.id).wave < run.setup.plan.waves)
        yield [name + cut, len(test.seed.answers), *scores, interval, f"{run.account.spent.usd:.2f}", *paper[1:]]


def _finished(jury: Jury, name: str, order: Order, raw: bytes) -> Run:
    """A run that is started again goes over its stored replies, and pays only for new ones."""
    proposal = intake.propose(jury, new_id(), "replication", order, f"{name}.csv", raw)
    lab = replace(proposal.lab, split=_as_published(proposal.lab.split, TASKS[name].rows))
    run = intake.start(jury, replace(proposal, lab=lab), "replication")
    while not (run := jury.runs.get(run.id)).is_over:
        if run.paused:
            raise JuryError(run.paused)
        advance.advance(jury, run.id)
    return run


def _as_published(split: Split, sizes: tuple[int, int, int]) -> Split:
    """The paper's sizes, or their proportions where the table has fewer rows."""
    rows = stratified(sorted(split.train + split.validation + split.test), "accuracy")
    train, validation, test = (size * min(len(rows), sum(sizes)) // sum(sizes) for size in sizes)
    parts = rows[:train], rows[train : train + validation], rows[train + validation :][:test]
    return Split(*(stratified(part, "accuracy") for part in parts))
