import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sqlalchemy import select

from benchmarks.service.rig import TRUTH, start_run
from bot.jobs.clockwork import DAY, keep_time, tidy
from bot.runs import controls, voting
from core.errors import InputError, StoppedError
from storage.tables import Base
from storage.values import Form
from tests.storage.stored.make import carry_on

PEOPLE = [f"U{number}" for number in range(12)]


def contents(database):
    with database.transaction(writes=False) as connection:
        return {table.name: connection.execute(select(table)).all() for table in Base.metadata.sorted_tables}


def test_a_card_across_workers_from_votes_to_deletion(jury, open_jury, tmp_path):
    workers = [jury, open_jury(), open_jury()]
    id = start_run(jury, rows=30, reviewers=[*PEOPLE, *(f"{person}-absent" for person in PEOPLE)])
    poll = carry_on(jury, id).open_card
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda worker, voter: voting.vote(worker, id, 1, voter, "b"), workers * 4, PEOPLE))
        list(pool.map(lambda worker: keep_time(worker, poll.remind_at), workers))
    voting.vote(jury, id, 1, "U0-absent", "a")
    keep_time(jury, poll.remind_at + 1)
    card = jury.runs.get(id).open_card
    assert (len(card.votes), len(card.reminded)) == (13, 12)  # A second reminder would have named 11.

    keep_time(workers[1], poll.closes_at)
    assert jury.runs.get(id).cards[0].choice == "b"
    assert list(jury.agenda.due_jobs().values()) == [id]

    def on_disk():
        words = " ".join(next(iter(TRUTH)).split()[:4]).encode()
        return any(words in path.read_bytes() for path in Path(tmp_path).glob("jury.db*"))

    assert contents(jury.database)["replies"]
    assert on_disk() == jury.database.is_sqlite
    jury.runs.delete(id)
    left = {name: rows for name, rows in contents(jury.database).items() if rows}
    assert list(left) == ["accounts"]
    assert all(account.id.startswith("day") for account in left["accounts"])
    assert not on_disk()


def test_only_the_holder_can_keep_its_work(jury):
    id = start_run(jury, rows=30)
    with jury.runs.editing(id) as run:
        jury.runs.hand_to(run, "new/1")
    with pytest.raises(StoppedError), jury.runs.editing(id, "old/1") as run:
        run.state = "finished"
    with jury.runs.editing(id, "new/1") as run:
        assert run.state == "searching"


def test_a_job_is_retired_once_and_only_slacks_running_runs_are_due(jury):
    id, paused = start_run(jury, rows=30), start_run(jury, rows=30)
    start_run(jury, rows=30, channel=None)
    controls.pause(jury, paused)
    for _ in range(2):
        jury.agenda.retire_job(id, f"{id}:1:0")
    assert jury.agenda.due_jobs() == {f"{id}:1:1": id}


def test_a_pause_with_an_end_ends_by_itself(jury):
    id = start_run(jury, rows=30)
    with jury.runs.editing(id) as run:
        run.paused, run.resume_at = "The provider is down.", 100
    keep_time(jury, 99)
    assert jury.runs.get(id).paused
    keep_time(jury, 100)
    assert not jury.runs.get(id).paused


def test_retention_and_abandoned_forms(jury, open_jury):
    id, strict = start_run(jury, rows=30), open_jury(retention_days=30)
    for form in (id, "abandoned"):
        jury.runs.keep_form(Form(id=form, channel="C1", user="U1"))
    tidy(strict, time.time())
    assert jury.runs.form("abandoned")
    tidy(strict, time.time() + 29 * DAY)
    tidy(jury, time.time() + 999 * DAY)  # With no period set, runs are kept.
    assert jury.runs.get(id)
    assert jury.runs.form("abandoned") is None
    tidy(strict, time.time() + 31 * DAY)
    with pytest.raises(InputError):
        jury.runs.get(id)
    assert not contents(jury.database)["rows"]
