"""Databases of released versions must open and carry on, where they are and after a move."""

import shutil

import pytest

from bot import exports
from bot.jobs.moving import move_to
from tests.databases import shared_postgresql
from tests.storage.stored.make import STORED, finish


@pytest.mark.parametrize("moved", [False, True], ids=["in place", "moved to postgresql"])
@pytest.mark.parametrize("name", [path.name for path in sorted(STORED.glob("*.db"))])
def test_a_stored_waiting_run_carries_on(open_jury, tmp_path, name, moved):
    url = f"sqlite:///{shutil.copy(STORED / name, tmp_path)}"
    if moved:
        old_url, url = url, shared_postgresql().new_database()
        assert move_to(old_url, url) == 2
    jury = open_jury(database_url=url)
    [finished], [waiting] = (jury.runs.newest(state=state) for state in ("finished", "waiting"))
    assert b"ticket" in exports.files(jury, finished)["prompt.json"]
    assert [vote.voter for vote in waiting.open_card.votes] == ["U1"]
    run = finish(jury, waiting.id)
    assert run.state == "finished"
    assert run.cards[0].choice == "b"
    assert run.account.spent.calls > waiting.account.spent.calls
