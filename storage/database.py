"""Migrates, and owns every commit. SQLite and PostgreSQL differ only here and in connecting."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from threading import Lock
from typing import Any

from sqlalchemy import URL, Connection, Table, func, insert, select, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import DBAPIError, IntegrityError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError
from sqlalchemy.orm import Session
lazy from alembic import command
lazy from alembic.config import Config
lazy from alembic.util import CommandError

from core.errors import InputError, StorageError
from storage.connecting import engine_for, read_url
from storage.tables import Base, Run

MIGRATIONS = Path(__file__).parent / "migrations"
_MIGRATING = Lock()  # Alembic keeps its connection in a global.


class Database:
    def __init__(self, url: str, *, create: bool = True) -> None:
        self.url = read_url(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        if self.is_sqlite and not create and not Path(self.url.database or "").exists():
            raise InputError(f"There is no database at {self.url.database}. Check PROMPTJURY_DATABASE_URL.")
        self.engine = engine_for(self.url)
        # SQLite has one writer. Queueing for it here is far quicker than its own sleep and retry.
        self._turn: AbstractContextManager[Any] = Lock() if self.is_sqlite else nullcontext()
        self._tally_turn = Lock()
        self._migrate()

    @property
    def jobs_url(self) -> URL:
        """The job engine gets a schema in PostgreSQL, and a file of its own beside SQLite's."""
        return self.url.set(database=f"{self.url.database}-jobs") if self.is_sqlite else self.url

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[Connection]:
        with _explained(), self._turn if writes else nullcontext(), self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield connection

    @contextmanager
    def tallying(self) -> Iterator[Connection]:
        """For the ledger's many small writes, which must be safe to cut short after any statement.

        PostgreSQL commits each statement, so no worker holds a row that all of them need while it thinks or freezes.
        On SQLite they queue apart, so that a vote waits behind one of them at most.
        """
        if self.is_sqlite:
            with self._tally_turn, self.transaction() as connection:
                yield connection
        else:
            with _explained(), self.engine.connect() as connection:
                yield connection.execution_options(isolation_level="AUTOCOMMIT")

    @contextmanager
    def session(self, *, writes: bool = True) -> Iterator[Session]:
        with self.transaction(writes=writes) as connection, Session(connection, expire_on_commit=False) as session:
            yield session
            session.flush()

    def insert_new(self, table: Any) -> Any:
        """An insert that leaves an existing row alone."""
        return (sqlite if self.is_sqlite else postgresql).insert(table).on_conflict_do_nothing()

    def copy_to(self, target: Database) -> int:
        """Copy everything into an empty database, all or nothing. Gives the number of runs."""
        with self.transaction() as source, target.transaction() as copy:
            if copy.scalar(select(func.count()).select_from(Run)):
                raise InputError("The new database already holds runs. Move into an empty one.")
            tables: list[Table] = Base.metadata.sorted_tables
            for table in tables:
                copy.execute(table.delete())
                for batch in source.execute(select(table)).mappings().partitions(500):
                    copy.execute(insert(table), [dict(row) for row in batch])
            return source.scalar(select(func.count()).select_from(Run)) or 0

    def scrub(self) -> None:
        """SQLite overwrites what is deleted, but its write-ahead log would keep older copies."""
        if self.is_sqlite:
            with self._turn, suppress(DBAPIError), self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        with _MIGRATING, self.transaction() as connection:
            if not self.is_sqlite:
                connection.execute(text("SET LOCAL lock_timeout = 0"))
                connection.execute(text("SELECT pg_advisory_xact_lock(7341)"))  # Workers may start together.
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            try:
                command.upgrade(config, "head")
            except CommandError:
                raise StorageError("The database was written by a newer Prompt Jury. Upgrade this one.") from None


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except IntegrityError:
        raise
    except (DBAPIError, PoolTimeoutError) as error:
        raise failure(error) from None


def failure(error: Exception) -> StorageError:
    cause = str(getattr(error, "orig", error)).partition("\n")[0].rstrip(".")
    return StorageError(
        f"The database failed: {cause}. Check that it is running and that its disk has room. "
        "What was stored is safe, and runs carry on from there."
    )
