"""How soon clicks are acknowledged while runs search. Run with `python -m benchmarks.service.acks`."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from benchmarks.service.processes import wait
from benchmarks.service.rig import HOSTED_DELAYS, Rig, print_table, provider_apart
from benchmarks.service.waiting import copy_run, waiting_run
from tests.databases import free_port

CARDS = 10


def serve(rig, way):
    if way == "Socket Mode":
        rig.spawn("serve").ready()
        rig.slack.wait_connected()
    else:
        rig.spawn("serve", "--http", "--port", port := free_port()).ready()
        rig.slack.deliver_to(f"http://127.0.0.1:{port}/slack/events")


def name_reviewers(rig, id, voters):
    """As many again never vote, so the card stays open."""
    with rig.jury.runs.editing(id) as run:
        run.setup = run.setup.model_copy(update={"reviewers": (*voters, *(f"{voter}X" for voter in voters))})


def click_at_random(rig, ballots, seconds):
    """Each click has a thread of its own, so a slow one puts off no other. Gives each ack's seconds."""
    chance, start = random.Random(0), time.monotonic()

    def click(ballot, moment, choice):
        time.sleep(max(start + moment - time.monotonic(), 0))
        return rig.slack.click(ballot[0], f"vote_{choice}", ballot[1]).seconds

    moments, choices = [chance.uniform(0, seconds) for _ in ballots], chance.choices("ab", k=len(ballots))
    with ThreadPoolExecutor(len(ballots)) as pool:
        return list(pool.map(click, ballots, moments, choices))


def measure(way, *, runs=20, people=200, paces=((5, 10), (1, 1)), delays=HOSTED_DELAYS, rows=391):
    """A pace is how often everyone votes, and within how many seconds each time."""
    with provider_apart(**delays) as environment, Rig(environment) as rig:
        rig.slack.ack_seconds = 60  # A late ack is measured, not cut off.
        serve(rig, way)
        voters = [f"U{100 + number}" for number in range(people)]
        first = waiting_run(rig, rows=40)
        polls = [first, *(copy_run(rig, first) for _ in range(min(CARDS, people) - 1))]
        for place, id in enumerate(polls):
            name_reviewers(rig, id, voters[place :: len(polls)])
        cards = [wait(lambda id=id: rig.card(id, 1)) for id in polls]
        ballots = [(cards[place % len(cards)], voter) for place, voter in enumerate(voters)]
        searching = [rig.start(number + 1, rows=rows, rounds=5, review="never") for number in range(runs)]
        wait(lambda: rig.run(searching[0]).account.spent.calls > 10)
        return [_row(rig, way, ballots, times, seconds, searching) for times, seconds in paces]


def _row(rig, way, ballots, times, seconds, searching):
    told = len(rig.slack.ephemerals)
    acks = np.array([ack for _ in range(times) for ack in click_at_random(rig, ballots, seconds)]) * 1000
    last_ack = time.monotonic()
    wait(lambda: len(rig.slack.ephemerals) - told >= len(acks), every=0.02)
    return {
        "way": way,
        "everyone votes within": f"{seconds} s",
        "clicks": len(acks),
        "median ms": round(np.median(acks)),
        "99% ms": round(np.percentile(acks, 99)),
        "slowest ms": round(acks.max()),
        "s from last ack to last answer": round(time.monotonic() - last_ack, 1),
        "votes confirmed": len(rig.confirmed()),
        "runs still searching": sum(rig.run(id).state == "searching" for id in searching),
    }


if __name__ == "__main__":
    print_table([row for way in ("Socket Mode", "HTTP") for row in measure(way)])
