"""`kill -9` at random moments, while runs search and people vote. Run with `python -m benchmarks.service.kills`.

Each batch is four runs in a new database, and is killed until they finish. Finished batches are kept in
benchmarks/.work, so the command can be stopped and started again; delete its files there to start afresh.
"""

import argparse
import json
import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

from sqlalchemy import func, select

from benchmarks.service.processes import ROOT, wait
from benchmarks.service.rig import TRUTH, Rig, databases, print_table
from bot.endpoints import models_for
from bot.runs import controls
from core.spend import NO_LIMIT
from storage.tables import Account, StoredReply
from tests.provider import Provider

DELAYS = {"task_delay": 0.2, "optimizer_delay": 0.5}
REVIEWERS = ["U1", "U2", "U3"]
RUNS = [{}, {}, {"review": "never"}, {"max_calls": 200}]  # The last one's budget binds.
MOST_CALLS, LONGEST_LIFE = 60, 12  # From "Serving" to the kill. Calls, so that a slow machine gets work done too.
MOST_REPEATS = 200
FAULTS = ("votes lost", "runs stuck", "replies bought again", "caps passed", "prompts that differ")


class Till:
    """Sees each request reach the provider, and how many replies to it were stored by then."""

    def __init__(self, rig):
        self.rig, self.models, self.requests, self.last_at = rig, models_for(rig.jury.settings), [], 0
        self._key = rig.jury.caller(self.models, rig.slack.team, "", "")._key

    def __call__(self, request):
        self.last_at = time.monotonic()
        self.requests.append((request, self._stored(request)))

    def wait_for(self, more, seconds):
        count = len(self.requests) + more
        with suppress(TimeoutError):
            wait(lambda: len(self.requests) >= count, seconds)

    def bought_again(self):
        """The optimizer may be asked for another sample, which then adds a stored reply."""
        return sum(0 < stored == self._stored(request) for request, stored in self.requests if stored)

    def chat_calls(self):
        return sum("messages" in request for request, _ in self.requests)

    def _stored(self, request):
        repeats = range(MOST_REPEATS if request["model"] == "optimizer" else 1)
        keys = [self._key(self.models.task, request, repeat) for repeat in repeats]
        with self.rig.jury.database.transaction(writes=False) as connection:
            return connection.scalar(select(func.count()).where(StoredReply.key.in_(keys)))


def choice_of(voter, round):
    """U2 dissents, so a card needs all three votes. B and A win by turns."""
    return "neither" if voter == "U2" else "ab"[round % 2]


def keep_voting(rig, ids, done):
    """Each reviewer clicks until told that the vote is in, and never after."""
    while not done.wait(1):
        confirmed = rig.confirmed()
        for run in map(rig.run, ids):
            if not run.account.spent.fits(run.account.cap):
                return  # The audit reports it.
            if run.paused and run.account.cap.calls < NO_LIMIT:  # Calls lost in flight ate what the test needs.
                controls.add_budget(rig.jury, run.id, calls=40)
            if (poll := run.open_card) and (card := rig.card(run.id, poll.round)):
                voters = [voter for voter in REVIEWERS if (run.id, poll.round, voter) not in confirmed]
                with suppress(OSError, LookupError):  # The app is down, or the card has just closed.
                    rig.slack.click(card, f"vote_{choice_of(voters[0], poll.round)}", voters[0])


def keep_killing(rig, ids, commands, till, chance, most):
    processes, counts = {command: rig.spawn(command) for command in commands}, Counter()
    while counts["kills"] < most and not rig.are_over(ids):
        command = chance.choice(commands)
        if chance.random() < 0.1:
            time.sleep(chance.uniform(0, 1))  # Often while it starts.
        else:
            processes[command].ready()
            till.wait_for(chance.randrange(MOST_CALLS), LONGEST_LIFE)
            time.sleep(chance.uniform(0, 1))
        processes[command].kill()
        counts["kills"] += 1
        counts["with calls in flight"] += time.monotonic() - till.last_at < DELAYS["task_delay"]
        processes[command] = rig.spawn(command)
        print(".", end="", file=sys.stderr, flush=True)
    return counts


def batch(url, seed, most_kills, *, runs=RUNS, rounds=2, rows=40):
    """Counts, and the final prompt of each run that has budget to spare. With a URL, a worker runs beside `serve`."""
    with Provider(TRUTH, **DELAYS) as provider, Rig(provider.environment, url) as rig, ThreadPoolExecutor() as pool:
        provider.fault, done = (till := Till(rig)), Event()
        ids = [
            rig.start(place, reviewers=REVIEWERS, rows=rows, rounds=rounds, **order) for place, order in enumerate(runs)
        ]
        voting = pool.submit(keep_voting, rig, ids, done)
        try:
            commands = ["serve", "worker"] if url else ["serve"]
            counts = keep_killing(rig, ids, commands, till, random.Random(seed), most_kills)
            with suppress(TimeoutError):
                wait(lambda: all(rig.is_delivered(id) for id in ids) or voting.done(), timeout=600, every=0.5)
        finally:
            done.set()
        voting.result()
        results = [rig.run(id).result for id, order in zip(ids, runs, strict=True) if "max_calls" not in order]
        return {**counts, **audit(rig, ids, till)}, [result and result.messages for result in results]


def audit(rig, ids, till):
    runs = [rig.run(id) for id in ids]
    votes = [vote for run in runs for poll in run.cards for vote in poll.votes]
    stored = {(v.run_id, v.round, v.voter) for v in votes if v.choice == choice_of(v.voter, v.round)}
    with rig.jury.database.session(writes=False) as session:
        days = sum(day.spent.calls for day in session.scalars(select(Account).filter_by(run_id="")))
    uncounted = till.chat_calls() > min(days, sum(run.account.spent.calls for run in runs))
    for run in runs:
        if not rig.is_delivered(run.id):
            print(f"\nStuck: job {run.job}, {run.state}, paused: {run.paused}", file=sys.stderr)
    return {
        "runs": len(runs),
        "calls": till.chat_calls(),
        "confirmed votes": len(rig.confirmed()),
        "votes lost": len(rig.confirmed() - stored),
        "runs stuck": sum(not rig.is_delivered(id) for id in ids),
        "replies bought again": till.bought_again(),
        "caps passed": sum(not run.account.spent.fits(run.account.cap) for run in runs) + uncounted,
    }


def undisturbed_prompts():
    counts, prompts = batch(None, 0, 0)
    assert not any(counts.get(fault) for fault in FAULTS), f"The undisturbed batch failed: {counts}"
    return prompts


def measure(kind, kills, undisturbed):
    journal = ROOT / "benchmarks" / ".work" / f"kills-{kind}.jsonl"
    journal.parent.mkdir(exist_ok=True)
    journal.touch()
    with databases(kind) as new_database:
        while True:
            batches = [json.loads(line) for line in journal.read_text().splitlines()]
            total = sum(map(Counter, batches), Counter())
            if total["kills"] >= kills:
                columns = ("kills", "with calls in flight", "runs", "calls", "confirmed votes", *FAULTS)
                return {"database": kind} | {column: total[column] for column in columns}
            counts, prompts = batch(new_database(), f"{kind} {len(batches)}", kills - total["kills"])
            counts["prompts that differ"] = sum(a != b for a, b in zip(prompts, undisturbed(), strict=True))
            with journal.open("a") as file:
                print(json.dumps(counts), file=file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100, help="on each database")
    kills = parser.parse_args().kills
    with ThreadPoolExecutor(3) as pool:
        undisturbed = pool.submit(undisturbed_prompts)
        print_table(list(pool.map(lambda kind: measure(kind, kills, undisturbed.result), ("SQLite", "PostgreSQL"))))
