"""Writes this version's stored database: a finished and a waiting run. Run with `python -m tests.storage.stored.make`.

Run it for each release, and leave older files as they are: they stand for the databases that users have.
"""

import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from benchmarks.service.rig import TRUTH, Rig
from bot.runs import voting
from bot.runs.advance import advance, is_due
from tests.provider import Provider

STORED = Path(__file__).parent


def carry_on(jury, id):
    """Until the run needs people."""
    while is_due(run := jury.runs.get(id)):
        advance(jury, id)
    return run


def finish(jury, id):
    while poll := carry_on(jury, id).open_card:
        for voter in ("U1", "U2"):
            if jury.runs.get(id).open_card:
                voting.vote(jury, id, poll.round, voter, "b")
    return jury.runs.get(id)


def make(path):
    with Provider(TRUTH) as provider, Rig(provider.environment) as rig:
        finished, waiting = (rig.start(rounds, rows=40, rounds=rounds, reviewers=["U1", "U2"]) for rounds in (1, 2))
        assert finish(rig.jury, finished).result
        voting.vote(rig.jury, waiting, carry_on(rig.jury, waiting).open_card.round, "U1", "b")
        path.unlink(missing_ok=True)
        with closing(sqlite3.connect(rig.jury.database.url.database)) as connection:
            connection.execute("VACUUM INTO ?", [str(path)])


if __name__ == "__main__":
    make(STORED / f"{version('promptjury')}.db")
