"""Takes jobs from the queue, sees that every due run has one, and takes over from workers that fall silent."""

import logging
import os
import socket
import time
from contextlib import suppress

import psutil

from bot.jobs.engine import Engine
from bot.runs.advance import advance
from bot.runs.jury import Jury
from core.errors import InputError, StoppedError, StorageError
from storage.tables import Heartbeat

log = logging.getLogger(__name__)
BEAT_SECONDS = 1
SILENT_SECONDS = 20
REST_SECONDS = 5  # After a failure, so that a full disk does not make a busy loop.


class Worker:
    def __init__(self, jury: Jury) -> None:
        self._jury, self._agenda, self._id = jury, jury.agenda, jury.worker
        self._stopping = jury.closing
        self._running: list[str] = []
        self._idle_since: dict[str, float] = {}
        self.beat()
        self._engine = Engine(jury.database, self._id, self._work)

    @property
    def is_heard(self) -> bool:
        return time.time() - self._beaten_at < SILENT_SECONDS / 2

    def beat(self) -> None:
        self._agenda.beat(Heartbeat(worker=self._id, host=socket.gethostname(), pid=os.getpid(), at=time.time()))
        self._beaten_at = time.time()

    def sweep(self) -> None:
        if self._stopping.is_set():
            return
        due = self._agenda.due_jobs()
        statuses = self._engine.statuses(due)
        dropped = self._dropped({job for job, status in statuses.items() if status.worker == self._id})
        for job, run_id in due.items():
            if job not in statuses:
                self._engine.enqueue(run_id, job)
            elif statuses[job].ended or job in dropped:
                self._agenda.retire_job(run_id, job)
        if others := {status.worker for status in statuses.values() if status.worker} - {self._id}:
            for silent in others - {beat.worker for beat in self._agenda.heartbeats() if is_alive(beat)}:
                log.warning("Worker %s is silent, so its runs go back in the queue", silent)
                self._agenda.stop_spending(silent)
                self._engine.requeue(silent)

    def forget(self, before: float) -> None:
        self._engine.forget(before, keep=self._agenda.due_jobs())
        self._agenda.forget_workers(before)

    def drain(self) -> None:
        """Buy nothing more, and wait until the replies that are already paid for are stored."""
        self._stopping.set()
        while self._running:
            with suppress(StorageError):  # With no database, nothing can be bought either.
                self._agenda.stop_spending(self._id)
            time.sleep(0.05)

    def close(self) -> None:
        self._engine.close()
        self._stopping.clear()  # The jury may serve again.
        with suppress(StorageError):
            self._agenda.sign_off(self._id)

    def _work(self, run_id: str, job: str) -> None:
        """Raises nothing, as the engine would store the error and whatever text it quotes."""
        self._running.append(job)
        try:
            if not self._stopping.is_set():
                log.info("Job %s began", job)
                advance(self._jury, run_id)
                self._agenda.retire_job(run_id, job)
                log.info("Job %s is done", job)
        except StoppedError, InputError:  # Paused, deleted or taken over. The job may now be another worker's.
            log.info("Job %s was stopped", job)
        except Exception:
            log.exception("Job %s failed, and will be tried again", job)
            self._stopping.wait(REST_SECONDS)
        finally:
            self._running.remove(job)

    def _dropped(self, own: set[str]) -> set[str]:
        """Jobs that are ours by the engine's books, but long over: it could not record their end on a full disk."""
        now = time.monotonic()
        self._idle_since = {job: self._idle_since.get(job, now) for job in own if job not in self._running}
        return {job for job, since in self._idle_since.items() if now - since > REST_SECONDS}


def is_alive(beat: Heartbeat) -> bool:
    """A process on this machine can be seen to be gone, so a restart need not wait out the whole silence."""
    gone = beat.host == socket.gethostname() and (beat.pid == os.getpid() or not psutil.pid_exists(beat.pid))
    return time.time() - beat.at < (2 * BEAT_SECONDS if gone else SILENT_SECONDS)
