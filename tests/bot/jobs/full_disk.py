"""Fills the small disk in its argument while a run searches, frees it, and prints how the run ends."""

import os
import sys
from contextlib import closing, suppress
from pathlib import Path

from benchmarks.service.processes import wait
from benchmarks.service.rig import TRUTH, start_run
from bot import logs
from bot.jobs.clockwork import working
from bot.runs.jury import Jury
from bot.settings import load_settings
from tests.provider import Provider


def fill(path):
    with suppress(OSError), path.open("ab", buffering=0) as file:
        for _ in range(64 * 256):  # At most 64 MB, in case this is not the small disk.
            file.write(bytes(4096))


def main(disk):
    with Provider(TRUTH, task_delay=0.2) as provider:
        os.environ.update(provider.environment)
        with (
            closing(Jury(load_settings(database_url=f"sqlite:///{disk / 'jury.db'}"))) as jury,
            working(jury) as worker,
        ):
            logs.configure(jury.settings, jury.worker)
            id = start_run(jury, rows=30, rounds=1, review="never")
            wait(lambda: len(provider.answered) > 5, every=0.01)
            jury.database.scrub()  # Or its log would have room left in it.
            wait(lambda: fill(disk / "filler") or not worker.is_heard, timeout=60)
            assert jury.runs.get(id).state == "searching"
            (disk / "filler").unlink()
            provider.task_delay = 0
            wait(lambda: not jury.agenda.due_jobs())
            print(jury.runs.get(id).state)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
