"""Connects, migrates, and owns every commit. SQLite and PostgreSQL differ only here."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from threading import Lock
from typing import Any

from sqlalchemy import Connection, Table, create_engine, event, func, insert, make_url, select, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError
from sqlalchemy.orm import Session

from core.errors import InputError, StorageError
from storage.tables import Base, Run

MIGRATIONS = Path(__file__).parent / "migrations"


class Database:
    def __init__(self, url: str) -> None:
        try:
            self.url = make_url(url.replace("postgres://", "postgresql://", 1))
        except ArgumentError:
            raise InputError("PROMPTJURY_DATABASE_URL must be sqlite:///FILE or postgresql://USER@HOST/NAME.") from None
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        # Parameters hold rows' text, which must not reach a log.
        self.engine = create_engine(self.url, hide_parameters=True, pool_size=4, max_overflow=12, pool_timeout=120)
        # SQLite has one writer. Queueing for it here is far quicker than its own sleep and retry.
        self._turn: AbstractContextManager[Any] = Lock() if self.is_sqlite else nullcontext()
        if self.is_sqlite:
            event.listen(self.engine, "connect", _prepare_sqlite)
        self._migrate()

    @property
    def jobs_url(self) -> str:
        """The job engine gets a schema in PostgreSQL, and a file of its own beside SQLite's."""
        url = self.url.set(database=f"{self.url.database}-jobs") if self.is_sqlite else self.url
        return url.render_as_string(hide_password=False)

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[Connection]:
        try:
            with self._turn if writes else nullcontext(), self.engine.begin() as connection:
                if self.is_sqlite:
                    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield connection
        except IntegrityError:
            raise
        except DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            raise StorageError(
                f"The database failed: {cause}. Check that it is running and that its disk has room. "
                "What was stored is safe, and runs carry on from there."
            ) from None

    @contextmanager
    def session(self, *, writes: bool = True) -> Iterator[Session]:
        with self.transaction(writes=writes) as connection, Session(connection, expire_on_commit=False) as session:
            yield session
            session.flush()

    def insert_new(self, table: Any) -> Any:
        """An insert that leaves an existing row alone."""
        return (sqlite if self.is_sqlite else postgresql).insert(table).on_conflict_do_nothing()

    def copy_to(self, target: "Database") -> int:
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

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        with self.transaction() as connection:
            if not self.is_sqlite:
                connection.execute(text("SELECT pg_advisory_xact_lock(7341)"))  # Workers may start together.
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            try:
                command.upgrade(config, "head")
            except CommandError:
                raise StorageError("The database was written by a newer Prompt Jury. Upgrade this one.") from None


def _prepare_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # `transaction` says BEGIN itself.
    for pragma in ("busy_timeout=60000", "journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
