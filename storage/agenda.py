"""Queries for the clockwork: what is due, which workers live, and what Slack has been shown."""

import time
from typing import Any

from sqlalchemy import delete, or_, select, update

from storage.database import Database
from storage.tables import Account, Ask, Heartbeat, Poll, Post, Run, StoredForm

_IN_SLACK = Run.channel.is_not(None)


class Agenda:
    def __init__(self, database: Database) -> None:
        self._database = database

    def due_jobs(self) -> dict[str, str]:
        """The Slack runs that have work to do, by the id of the job that should do it."""
        asked = Run.id.in_(select(Ask.run_id).where(Ask.outcome.is_(None)))
        due = (_IN_SLACK, Run.paused.is_(None), Run.state != "cancelled", or_(Run.state == "searching", asked))
        with self._database.transaction(writes=False) as connection:
            return dict(connection.execute(select(Run.job, Run.id).where(*due).order_by(Run.changed_at)).all())

    def retire_job(self, run_id: str, job: str) -> None:
        """A finished workflow's id never runs again, so the run gets the next."""
        with self._database.transaction() as connection:
            if progress := connection.scalar(select(Run.progress).filter_by(id=run_id)):
                following = f"{run_id}:{progress.round}:{int(job.rpartition(':')[2]) + 1}"
                connection.execute(update(Run).filter_by(id=run_id, job=job).values(job=following))

    def due_cards(self, now: float) -> list[str]:
        due = or_(Poll.closes_at <= now, Poll.remind_at <= now)
        return self._ids(select(Run.id).join(Poll).where(Poll.closed_at.is_(None), Run.paused.is_(None), due))

    def due_to_resume(self, now: float) -> list[str]:
        return self._ids(select(Run.id).where(_IN_SLACK, Run.resume_at <= now))

    def expired_runs(self, before: float) -> list[str]:
        return self._ids(select(Run.id).where(Run.changed_at < before))

    def abandoned_forms(self, before: float) -> list[str]:
        started = select(Run.id)
        return self._ids(select(StoredForm.id).where(StoredForm.changed_at < before, StoredForm.id.not_in(started)))

    def beat(self, heartbeat: Heartbeat) -> None:
        with self._database.session() as session:
            session.merge(heartbeat)

    def heartbeats(self) -> list[Heartbeat]:
        with self._database.session(writes=False) as session:
            return list(session.scalars(select(Heartbeat)))

    def sign_off(self, worker: str) -> None:
        self._write(delete(Heartbeat).filter_by(worker=worker))

    def forget_workers(self, before: float) -> None:
        self._write(delete(Heartbeat).where(Heartbeat.at < before))

    def stop_spending(self, worker: str) -> None:
        self._write(update(Account).where(Account.holder.startswith(f"{worker}/")).values(holder=""))

    def refresh_searching(self) -> None:
        """Have their spend shown anew. Waiting for locked rows could deadlock with another process's refresh."""
        searching = select(Run.id).where(_IN_SLACK, Run.state == "searching", Run.paused.is_(None))
        free = searching.with_for_update(skip_locked=True, key_share=True)
        self._write(update(Run).where(Run.id.in_(free)).values(version=Run.version + 1))

    def unshown(self) -> list[str]:
        behind = Run.version > Run.shown_version
        return self._ids(select(Run.id).where(_IN_SLACK, behind, Run.show_at <= time.time()).order_by(Run.show_at))

    def claim_showing(self, run_id: str, until: float) -> bool:
        """One process at a time writes a run's messages."""
        return bool(self._write(update(Run).where(Run.id == run_id, Run.show_at <= time.time()).values(show_at=until)))

    def mark_shown(self, run_id: str, version: int, next_at: float) -> None:
        self._write(update(Run).filter_by(id=run_id).values(shown_version=version, show_at=next_at))

    def posts(self, run_id: str) -> list[Post]:
        with self._database.session(writes=False) as session:
            return list(session.scalars(select(Post).filter_by(run_id=run_id).order_by(Post.ts)))

    def keep_post(self, post: Post) -> None:
        with self._database.session() as session:
            session.merge(post)

    def notice_post(self, run_id: str, key: str, ts: str) -> None:
        """A click can reveal a message that a crash left unrecorded."""
        self._write(self._database.insert_new(Post).values(run_id=run_id, key=key, ts=ts))

    def drop_post(self, post: Post) -> None:
        self._write(delete(Post).filter_by(run_id=post.run_id, key=post.key, ts=post.ts))

    def _ids(self, query: Any) -> list[str]:
        with self._database.transaction(writes=False) as connection:
            return list(connection.scalars(query))

    def _write(self, statement: Any) -> int:
        with self._database.transaction() as connection:
            return connection.execute(statement).rowcount
