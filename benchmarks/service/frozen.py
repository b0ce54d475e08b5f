"""A worker freezes in mid-run, and wakes after the takeover. Run with `python -m benchmarks.service.frozen`."""

import os
import signal
import time

from benchmarks.service.kills import Till
from benchmarks.service.processes import wait
from benchmarks.service.rig import TRUTH, Rig, databases, print_table
from tests.provider import Provider


def measure(url, rows=120):
    with Provider(TRUTH, task_delay=0.3) as provider, Rig(provider.environment, url) as rig:
        provider.fault = till = Till(rig)
        workers = [worker.ready() for worker in (rig.spawn("worker"), rig.spawn("worker"))]
        id = rig.start(rows=rows, rounds=1, review="never")
        wait(lambda: len(till.requests) > 10, every=0.01)
        other, sleeper = sorted(workers, key=lambda worker: "began" in worker.log)
        os.kill(sleeper.pid, signal.SIGSTOP)
        frozen_at, first_holder = time.monotonic(), rig.run(id).account.holder
        holder = wait(lambda: (now := rig.run(id).account.holder) not in ("", first_holder) and now)
        seconds = time.monotonic() - frozen_at
        os.kill(sleeper.pid, signal.SIGCONT)
        wait(lambda: rig.run(id).is_over)
        for process in (sleeper, other):
            process.terminate()
        return {
            "s until taken over": round(seconds, 1),
            "run": rig.run(id).state,
            "left to its new worker": rig.run(id).account.holder == holder,
            "calls": till.chat_calls(),
            "calls charged": rig.run(id).account.spent.calls,
            "replies bought again": till.bought_again(),
            "exit codes": [sleeper.exit_code(), other.exit_code()],
        }


if __name__ == "__main__":
    with databases("PostgreSQL") as new_database:
        print_table([measure(new_database())])
