"""Queries on runs, their rows and their searches."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import delete, insert, or_, select, update
from sqlalchemy.orm import Session, object_session

from core.errors import InputError, StoppedError
from core.rows import Row
from core.search.state import Search
from core.spend import Spend
from core.split import Part, Split, digest
from storage.database import Database
from storage.tables import Account, Ask, Run, StoredForm, StoredReply, StoredRow, StoredSearch
from storage.values import Form

PARTS: tuple[Part, ...] = ("train", "validation", "test")


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, run: Run, split: Split, search: Search, budget: Spend) -> None:
        """Does nothing if the run exists, so a form that is submitted twice starts one run."""
        rows = [(part, row) for part in PARTS for row in getattr(split, part)]
        self.open_account(run.id, run.id, budget)
        with self._database.session() as session:
            account = session.get_one(Account, run.id, with_for_update=True)
            if session.get(Run, run.id):
                return
            run.account, account.cap = account, budget
            session.add(run)
            session.flush()
            session.add(StoredSearch(run_id=run.id, search=search))
            values = [
                {"run_id": run.id, "place": place, "digest": digest(row), "part": part, "row": row}
                for place, (part, row) in enumerate(rows)
            ]
            session.execute(insert(StoredRow), values)

    def get(self, id: str) -> Run:
        with self._database.session(writes=False) as session:
            return _found(session.get(Run, id), id)

    def newest(self, limit: int = 20, *, states: Sequence[str] = (), **columns: Any) -> list[Run]:
        query = select(Run).filter_by(**columns).order_by(Run.created_at.desc()).limit(limit)
        with self._database.session(writes=False) as session:
            return list(session.scalars(query.where(Run.state.in_(states)) if states else query))

    def waiting_for(self, workspace: str, user: str, limit: int = 50) -> list[Run]:
        """Runs with an open card that the user owns or may be a reviewer of."""
        named = Run.setup.cast(Run.owner.type).contains(f'"{user}"', autoescape=True)
        query = select(Run).filter_by(workspace=workspace, state="waiting").where(or_(Run.owner == user, named))
        with self._database.session(writes=False) as session:
            return list(session.scalars(query.order_by(Run.created_at).limit(limit)))

    @contextmanager
    def editing(self, id: str, holder: str | None = None) -> Iterator[Run]:
        """The run, locked until the changes to it are committed. With a `holder`, only if that still holds it."""
        with self._database.session() as session:
            # Writing first takes the row's lock, so what is read next is current.
            session.execute(update(Run).filter_by(id=id).values(version=Run.version + 1, changed_at=time.time()))
            run = session.get(Run, id)
            if holder is not None and (run is None or run.account.holder != holder):
                raise StoppedError("The run was stopped, or is being carried on elsewhere.")
            yield _found(run, id)

    def hand_to(self, run: Run, holder: str) -> None:
        """While editing: let only `holder` spend for the run. An empty one stops all its spending at once."""
        _session(run).execute(update(Account).filter_by(run_id=run.id).values(holder=holder))

    def keep_search(self, run: Run, search: Search) -> None:
        """While editing."""
        _session(run).execute(update(StoredSearch).filter_by(run_id=run.id).values(search=search))

    def search(self, id: str) -> Search:
        with self._database.transaction(writes=False) as connection:
            search: Search | None = connection.scalar(select(StoredSearch.search).filter_by(run_id=id))
        if search is None:
            raise StoppedError("The run was deleted.")
        return search

    def split(self, id: str) -> Split:
        parts: dict[Part, list[Row]] = {part: [] for part in PARTS}
        query = select(StoredRow.part, StoredRow.row).filter_by(run_id=id).order_by(StoredRow.place)
        with self._database.transaction(writes=False) as connection:
            for part, row in connection.execute(query):
                parts[part].append(row)
        return Split(*parts.values())

    def earlier_parts(self, workspace: str, rows: Sequence[Row], *also: Any) -> dict[str, Part]:
        """Where earlier runs put these rows. A row that any of them trained on stays in train."""
        query = select(StoredRow.digest, StoredRow.part).distinct().join(Run).filter_by(workspace=workspace)
        with self._database.transaction(writes=False) as connection:
            found = connection.execute(query.where(StoredRow.digest.in_([digest(row) for row in rows]), *also)).all()
        return dict(sorted(((key, part) for key, part in found), key=lambda pair: -PARTS.index(pair[1])))

    def were_tested(self, workspace: str, rows: Sequence[Row]) -> bool:
        return "test" in self.earlier_parts(workspace, rows, Run.tests > 0).values()

    def file(self, ask_id: str) -> bytes:
        with self._database.transaction(writes=False) as connection:
            return connection.scalar(select(Ask.file).filter_by(id=ask_id)) or b""

    def open_account(self, id: str, run_id: str, cap: Spend, holder: str = "") -> None:
        caps = {"cap_calls": cap.calls, "cap_tokens": cap.tokens, "cap_usd": cap.usd}
        with self._database.transaction() as connection:
            connection.execute(self._database.insert_new(Account).values(id=id, run_id=run_id, holder=holder, **caps))

    def keep_form(self, form: Form) -> None:
        with self._database.session() as session:
            session.merge(StoredForm(id=form.id, form=form, changed_at=time.time()))

    def form(self, id: str) -> Form | None:
        with self._database.session(writes=False) as session:
            return session.scalar(select(StoredForm.form).filter_by(id=id))

    def delete(self, id: str) -> None:
        """A run or a form, with its rows, cards, votes and stored replies."""
        with self._database.transaction() as connection:
            for column in (Run.id, StoredForm.id, Account.run_id, StoredReply.run_id):
                connection.execute(delete(column.class_).where(column == id))
        self._database.scrub()


def _found(run: Run | None, id: str) -> Run:
    if run is None:
        raise InputError(f"There is no run {id}. It may have been deleted.")
    return run


def _session(run: Run) -> Session:
    session = object_session(run)
    assert session, "The run is not being edited."
    return session
