"""The simulated provider in a process of its own, and whole runs against it through the real life cycle."""

import csv
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import chdir, closing, contextmanager
from dataclasses import replace
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path
from unittest.mock import patch

from bot.runs import advance, intake, voting
from bot.runs.jury import Jury, new_id
from bot.settings import load_settings
from storage.tables import Run
from storage.values import Order
from tests.provider import Provider, chance

EXAMPLES = Path(__file__).parents[2] / "examples"
TABLE, SEED = EXAMPLES / "tickets.csv", (EXAMPLES / "seed.txt").read_text().strip()


class AnyOptimizer(Provider):
    """Also answers GEPA's reflection prompt, with one more rule, as it does our rewrite."""

    def write(self, asked: str) -> str:
        if found := re.match(r"I provided an assistant.*?```\n(.*?)\n```", asked, re.S):
            return f"```\n{found[1]} Rule {f'{chance(asked):.4f}'[2:]}: go by what the writer asks for.\n```"
        return super().write(asked)


def _serve(pipe: Connection, delays: dict[str, float]) -> None:
    with TABLE.open(encoding="utf-8", newline="") as file:
        truth = dict(list(csv.reader(file))[1:])
    with AnyOptimizer(truth, **delays) as provider:
        pipe.send(provider.environment)
        pipe.recv()


@contextmanager
def provider(**delays: float) -> Iterator[None]:
    """While it lasts, the environment names this provider and no other."""
    context = get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, delays), daemon=True)
    process.start()
    others = {name: value for name, value in os.environ.items() if not name.startswith(("OPENAI_", "PROMPTJURY_"))}
    try:
        with patch.dict(os.environ, others | ours.recv(), clear=True):
            yield
    finally:
        ours.send("stop")
        process.join()


@contextmanager
def new_jury() -> Iterator[Jury]:
    """With an empty database, so that no stored reply saves a call, and in a folder with no .env."""
    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        closing(Jury(load_settings(database_url=f"sqlite:///{folder}/runs.db"))) as jury,
    ):
        yield jury


def stops(jury: Jury, order: Order, table: bytes, **plan: object) -> Iterator[Run]:
    """The run at each card, which is voted on at once, and at its end."""
    proposal = intake.propose(jury, new_id(), "", order, "table.csv", table)
    lab = replace(proposal.lab, plan=proposal.lab.plan.model_copy(update=plan))
    run = intake.start(jury, replace(proposal, lab=lab), "benchmark")
    while not (run := jury.runs.get(run.id)).is_over:
        if run.paused:
            raise SystemExit(run.paused)
        if poll := run.open_card:
            yield run
            voting.vote(jury, run.id, poll.round, "benchmark", "b" if poll.promotes else "a")
        advance.advance(jury, run.id)
    yield run
