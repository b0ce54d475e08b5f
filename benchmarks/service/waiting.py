"""Threads and memory while runs wait for votes. Run with `python -m benchmarks.service.waiting`."""

import psutil
from sqlalchemy import insert, literal, select, update

from benchmarks.service.processes import wait
from benchmarks.service.rig import Rig, buttons, print_table, provider_apart
from bot.runs.jury import new_id
from storage.tables import Base, Run

COPIED = {"accounts": "id", "runs": "id", "searches": "run_id", "rows": "run_id", "cards": "run_id"}


def waiting_run(rig, number=0, **options):
    id = rig.start(number, **options)
    wait(lambda: rig.card(id, 1))
    return id


def copy_run(rig, id):
    """One more run in the same state, which Slack has not been shown yet."""
    copy = new_id()
    with rig.jury.database.transaction() as connection:
        for name, key in COPIED.items():
            table = Base.metadata.tables[name]
            values = [literal(copy) if column.name in (key, "run_id") else column for column in table.c]
            connection.execute(insert(table).from_select(table.c.keys(), select(*values).where(table.c[key] == id)))
        connection.execute(update(Run).filter_by(id=copy).values(job=f"{copy}:1:0", shown_version=0, show_at=0))
    return copy


def measure(runs=1000, rows=391):
    """The process has first taken one run to its result, so that all it ever loads is loaded."""
    with provider_apart(task_delay=0.2) as environment, Rig(environment) as rig:
        process, peak = psutil.Process(rig.spawn("serve", cold=True).ready().pid), 0

        def reading(waiting):
            megabytes = process.memory_info().rss // 10**6
            most = max(peak // 10**6, megabytes)
            return {"waiting runs": waiting, "threads": process.num_threads(), "MB": megabytes, "highest MB": most}

        def all_shown():
            nonlocal peak
            peak = max(peak, process.memory_info().rss)
            return sum(bool(buttons(message, "vote_a")) for message in rig.slack.messages[:]) >= runs

        finished = rig.start(1, rows=rows, rounds=1, review="never")
        ids = [waiting_run(rig, rows=rows)]
        wait(lambda: rig.is_delivered(finished))
        readings = [reading(1)]
        ids += [copy_run(rig, ids[0]) for _ in range(runs - 1)]
        wait(all_shown, timeout=1800, every=0.5)
        readings.append(reading(len(rig.jury.runs.newest(runs + 1, state="waiting"))))
        rig.slack.click(rig.card(ids[-1], 1), "vote_b")  # Any of them still carries on.
        wait(lambda: rig.run(ids[-1]).progress.round == 2 or rig.run(ids[-1]).is_over)
        return readings


if __name__ == "__main__":
    print_table(measure())
