"""The durable queue that workers share. The only module that knows DBOS."""

import logging
import sqlite3
from collections.abc import Callable, Collection
from contextlib import closing
from datetime import UTC, datetime
from typing import NamedTuple

from dbos import DBOS, DBOSConfig, SetWorkflowID
from dbos import error as errors
from sqlalchemy.exc import DBAPIError

from storage.connecting import IDLE_SECONDS
from storage.database import Database, failure

VERSION = "1"  # DBOS would hash the source, and strand pending work after any edit.
RUNS_AT_ONCE = 8  # For each worker. A wave has four optimizer calls, so eight fill the default 32 calls in flight.
POLL_SECONDS = 0.2

logging.getLogger("dbos").addHandler(logging.NullHandler())  # Or it prints by itself, past our log's formatter.


class Status(NamedTuple):
    ended: bool
    worker: str | None  # Who is working on it now.


class Engine:
    """Calls `work(run_id, job)` for each job that this worker takes. A process has one at a time."""

    def __init__(self, database: Database, worker: str, work: Callable[[str, str], None]) -> None:
        @DBOS.workflow(name="advance")
        def advance(run_id: str, job: str) -> None:
            work(run_id, job)

        self._advance = advance
        try:
            if database.is_sqlite:
                _use_wal(str(database.jobs_url.database))
            DBOS(config=_config(database, worker))
            DBOS.launch()
            self._queue = DBOS.register_queue(
                "runs", worker_concurrency=RUNS_AT_ONCE, polling_interval_sec=POLL_SECONDS
            )
        except (DBAPIError, errors.DBOSException, sqlite3.Error) as error:
            self.close()
            raise failure(error) from None

    def enqueue(self, run_id: str, job: str) -> None:
        """Does nothing if the job is known, so every worker may try."""
        with SetWorkflowID(job):
            self._queue.enqueue(self._advance, run_id, job)

    def statuses(self, jobs: Collection[str]) -> dict[str, Status]:
        found = DBOS.list_workflows(workflow_ids=list(jobs), load_input=False, load_output=False) if jobs else []
        return {
            flow.workflow_id: Status(
                ended=flow.status not in ("ENQUEUED", "PENDING"),
                worker=flow.executor_id if flow.status == "PENDING" else None,
            )
            for flow in found
        }

    def requeue(self, worker: str) -> None:
        """Put a worker's jobs back at their old places in the queue."""
        DBOS.recover_workflows([worker])

    def forget(self, before: float, keep: Collection[str]) -> None:
        end = datetime.fromtimestamp(before, UTC).isoformat()
        old = DBOS.list_workflows(end_time=end, limit=5000, load_input=False, load_output=False)
        if jobs := [flow.workflow_id for flow in old if flow.workflow_id not in keep]:
            DBOS.delete_workflows(jobs)

    def close(self) -> None:
        DBOS.destroy(destroy_registry=True)


def _config(database: Database, worker: str) -> DBOSConfig:
    return {
        "name": "promptjury",
        "system_database_url": database.jobs_url.render_as_string(hide_password=False),
        "application_version": VERSION,
        "executor_id": worker,
        "log_level": "WARNING",
        "sys_db_pool_size": 4,
        "sys_db_idle_transaction_timeout_sec": IDLE_SECONDS,
        "use_listen_notify": False,
        "notification_listener_polling_interval_sec": 0.1,  # Nothing listens, but a stop waits this long.
    }


def _use_wal(path: str) -> None:
    with closing(sqlite3.connect(path, timeout=60)) as connection:
        connection.execute("PRAGMA journal_mode=WAL")
