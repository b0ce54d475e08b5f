"""A database that really goes away, and a disk that is really full."""

import os
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from benchmarks.service.processes import wait
from benchmarks.service.rig import ROOT, start_run
from bot.jobs.clockwork import working
from bot.runs.jury import Jury
from bot.settings import load_settings
from core.errors import StorageError
from tests.databases import PostgreSQL, need_postgresql


def test_a_run_resumes_when_the_database_is_back(provider, caplog):
    need_postgresql()
    with closing(PostgreSQL()) as server, closing(Jury(load_settings(database_url=server.new_database()))) as jury:
        id = start_run(jury, rows=30, rounds=1, review="never")
        provider.task_delay = 0.2
        with working(jury):
            wait(lambda: len(provider.answered) > 5, every=0.01)
            server.crash()
            with pytest.raises(StorageError, match="Check that it is running"):
                jury.runs.get(id)
            wait(lambda: "The database failed" in caplog.text)
            provider.task_delay = 0
            server.start()
            wait(lambda: not jury.agenda.due_jobs())
        run = jury.runs.get(id)
    assert run.state == "finished"
    assert run.account.spent.calls >= provider.calls()["task"] + provider.calls()["optimizer"]


def test_a_run_resumes_when_the_disk_has_room_again(tmp_path):
    """The small disk is mounted in a namespace of the test's own, and goes with it."""
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs -o size=32m x "$0" && exec "$@"']
    if not shutil.which("unshare") or subprocess.run([*mounted, tmp_path, "true"], capture_output=True).returncode:
        pytest.skip("This system does not let a test mount a small disk")
    command = [*mounted, tmp_path, sys.executable, "-m", "tests.bot.jobs.full_disk", tmp_path]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True, text=True)
    assert done.stdout == "finished\n", done.stderr
    assert "disk is full. Check that it is running and that its disk has room" in done.stderr
