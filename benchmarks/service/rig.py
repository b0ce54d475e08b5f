"""An install on loopback: a database, the Slack stand-in, a simulated provider, and real `promptjury` processes."""

import csv
import tempfile
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from benchmarks.service.processes import FORKS, ROOT, Process
from bot.runs import intake
from bot.runs.jury import Jury, new_id
from bot.settings import Settings
from bot.slack import SCOPES
from bot.standin import StandIn
from core.search.step import new_search
from core.tables import write_csv
from storage.values import Order
from tests.databases import PostgreSQL
from tests.provider import Provider

with (ROOT / "examples" / "tickets.csv").open(encoding="utf-8", newline="") as file:
    TRUTH = {row[-2]: row[-1] for row in list(csv.reader(file))[1:]}
HOSTED_DELAYS = {"task_delay": 0.6, "optimizer_delay": 2, "token_delay": 0.015}


class Rig(ExitStack):
    """`jury` is the benchmark's own way into the database. It starts runs and reads them, and never advances one."""

    def __init__(self, provider_environment, database_url=None):
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="promptjury-")))
        self.slack = self.enter_context(StandIn(SCOPES))
        self.environment = provider_environment | {
            "PROMPTJURY_DATABASE_URL": database_url or f"sqlite:///{self.folder / 'jury.db'}",
            "PROMPTJURY_SLACK_API_URL": self.slack.api_url,
            "SLACK_BOT_TOKEN": self.slack.bot_token,
            "SLACK_APP_TOKEN": self.slack.app_token,
            "SLACK_SIGNING_SECRET": self.slack.signing_secret,
        }
        fields = {name.removeprefix("PROMPTJURY_").lower(): value for name, value in self.environment.items()}
        self.jury = self.enter_context(closing(Jury(Settings(_env_file=None, **fields))))

    def spawn(self, *arguments, cold=False):
        process = Process(arguments, self.environment, self.folder, cold=cold)
        self.callback(process.kill)
        return process

    def start(self, number=0, **options):
        return start_run(self.jury, number, **options)

    def run(self, id):
        return self.jury.runs.get(id)

    def are_over(self, ids):
        return all(self.run(id).is_over for id in ids)

    def is_delivered(self, id):
        return self.run(id).state == "finished" and any(post.key == "files:1" for post in self.jury.agenda.posts(id))

    def card(self, id, round):
        """The card's message in Slack, once it is there to vote on."""
        with self.slack.lock:
            return next((m for m in self.slack.messages if f"{id}:{round}" in buttons(m, "vote_a")), None)

    def confirmed(self):
        """The votes that Slack was told are in, as (run, round, voter)."""
        with self.slack.lock:
            told = [(value, m["user"]) for m in self.slack.ephemerals for value in buttons(m, "reason")]
        return {(value.split(":")[0], int(value.split(":")[1]), voter) for value, voter in told}


def start_run(jury, number=0, *, rows=120, rounds=2, channel="C1", **order):
    """Each number has a seed of its own, so that runs do not share their replies."""
    order = Order(seed=f"Which team at shop {number} should handle this ticket?", **order)
    table = write_csv(["text", "label"], list(TRUTH.items())[:rows])
    proposal = intake.propose(jury, new_id(), StandIn.team, order, "tickets.csv", table)
    plan = proposal.lab.plan.model_copy(update={"rounds": rounds})
    lab = replace(proposal.lab, plan=plan, search=new_search(proposal.lab.task, plan))
    return intake.start(jury, replace(proposal, lab=lab), "U1", channel).id


def buttons(message, action):
    controls = (element for block in message["blocks"] if block["type"] == "actions" for element in block["elements"])
    return [control["value"] for control in controls if control["action_id"] == action]


@contextmanager
def databases(kind):
    """Gives a maker of empty databases' URLs. For SQLite it gives None, and the rig makes the file."""
    if kind == "SQLite":
        yield lambda: None
    else:
        with closing(PostgreSQL(durable=True)) as server:
            yield server.new_database


@contextmanager
def provider_apart(**delays):
    """The settings for a provider in a process of its own, where it cannot slow the benchmark's clock."""
    ours, theirs = FORKS.Pipe()
    process = FORKS.Process(target=_provide, args=(theirs, delays), daemon=True)
    process.start()
    try:
        yield ours.recv()
    finally:
        ours.close()
        process.join()


def _provide(pipe, delays):
    with Provider(TRUTH, **delays) as provider:
        pipe.send(provider.environment)
        pipe.poll(None)


def print_table(rows):
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    print("\n".join(f"| {' | '.join(map(str, line))} |" for line in lines))
