"""From a database's address to a pool of connections that are set up for several workers."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from core.errors import InputError

IDLE_SECONDS = 15  # Then PostgreSQL ends a transaction, so that a frozen worker's locks hold nobody up.
_NOTICE_OUTAGES = {"connect_timeout": 10, "keepalives_idle": 30, "keepalives_interval": 5, "tcp_user_timeout": 60_000}


def read_url(text: str) -> URL:
    with suppress(ArgumentError, ValueError):
        url = make_url(text)
        backend = url.get_backend_name()
        if backend in ("postgres", "postgresql"):
            return url.set(drivername="postgresql+psycopg")
        if backend == "sqlite" and url.database not in (None, "", ":memory:"):
            return url.set(drivername="sqlite", database=str(Path(str(url.database)).expanduser().resolve()))
    raise InputError(
        "A database's address, as in PROMPTJURY_DATABASE_URL, is sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME."
    )


def engine_for(url: URL) -> Engine:
    is_sqlite = url.get_backend_name() == "sqlite"
    engine = create_engine(
        url,
        hide_parameters=True,  # They hold rows' text, which must not reach a log.
        pool_size=12,
        max_overflow=0,
        pool_timeout=120,
        connect_args={} if is_sqlite else _NOTICE_OUTAGES,
    )
    event.listen(engine, "connect", _prepare_sqlite if is_sqlite else _prepare_postgresql)
    return engine


def _prepare_postgresql(connection: Any, _: object) -> None:
    connection.execute(f"SET idle_in_transaction_session_timeout = '{IDLE_SECONDS}s'")
    # Shorter, or a frozen worker's waiting connections would each inherit the lock and idle in their turn.
    connection.execute(f"SET lock_timeout = '{IDLE_SECONDS - 3}s'")
    connection.commit()


def _prepare_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # `transaction` says BEGIN itself.
    for pragma in ("busy_timeout=60000", "journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
