"""One worker against three on PostgreSQL, with default settings. Run with `python -m benchmarks.service.workers`."""

import argparse
import time

import psutil

from benchmarks.service.processes import wait
from benchmarks.service.rig import HOSTED_DELAYS, Rig, databases, print_table, provider_apart
from bot.runs import controls


def measure(url, workers, *, kill=False, runs=48, rows=60, delays=HOSTED_DELAYS):
    with provider_apart(**delays) as environment, Rig(environment, url) as rig:
        ids = []
        for number in range(runs):
            ids.append(rig.start(number, rows=rows, rounds=1, review="never"))
            controls.pause(rig.jury, ids[-1])  # Held back until the workers are up and the clock starts.
        processes = [process.ready() for process in [rig.spawn("worker") for _ in range(workers)]]
        start, _ = time.monotonic(), psutil.cpu_percent()
        for id in ids:
            controls.resume(rig.jury, id)
        if kill:
            wait(lambda: rig.run(ids[0]).progress.score is not None)
            max(processes, key=lambda process: process.log.count("began")).kill()
        wait(lambda: not rig.jury.agenda.due_jobs(), timeout=3600, every=0.5)
        seconds, busy = time.monotonic() - start, psutil.cpu_percent()
        return {
            "workers": f"{workers}, one killed" if kill else workers,
            "runs finished": sum(rig.run(id).state == "finished" for id in ids),
            "calls": sum(rig.run(id).account.spent.calls for id in ids),
            "seconds": round(seconds, 1),
            "machine's CPU": f"{busy:.0f}%",
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=48)
    runs = parser.parse_args().runs
    with databases("PostgreSQL") as new:
        rows = [measure(new(), workers, kill=kill, runs=runs) for workers, kill in ((1, False), (3, False), (3, True))]
    print_table([row | {"times as fast": round(rows[0]["seconds"] / row["seconds"], 2)} for row in rows])
