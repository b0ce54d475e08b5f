"""The short forms of the fault and scale benchmarks. They assert no timings."""

from benchmarks.service import acks, frozen, kills, waiting, workers
from tests.databases import shared_postgresql


def test_kills_lose_nothing_on_either_database():
    small = {"runs": [{}], "rounds": 1, "rows": 30}
    undisturbed = kills.batch(None, 0, 0, **small)[1]
    for url in (None, shared_postgresql().new_database()):
        counts, prompts = kills.batch(url, 1, 1, **small)
        assert counts["kills"] == 1
        assert counts["confirmed votes"] >= 2
        assert not any(counts.get(fault) for fault in kills.FAULTS), counts
        assert prompts == undisturbed


def test_every_vote_is_acknowledged_and_confirmed_while_runs_search():
    [row] = acks.measure("HTTP", runs=2, people=20, paces=[(1, 1)], delays={"task_delay": 0.1}, rows=60)
    assert row["clicks"] == row["votes confirmed"] == 20


def test_waiting_runs_hold_no_threads():
    one, many = waiting.measure(runs=40, rows=30)
    assert many["waiting runs"] == 40
    assert many["threads"] - one["threads"] < 20  # Pools start their threads when first needed.


def test_workers_finish_the_queue_when_one_is_killed():
    row = workers.measure(shared_postgresql().new_database(), 2, kill=True, runs=2, rows=30, delays={"task_delay": 0.1})
    assert row["runs finished"] == 2


def test_a_frozen_worker_is_replaced_and_lets_go_when_it_wakes():
    row = frozen.measure(shared_postgresql().new_database(), rows=30)
    assert (row["run"], row["left to its new worker"], row["exit codes"]) == ("finished", True, [0, 0])
    assert row["calls"] <= row["calls charged"]
