import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from bot.jobs.clockwork import working
from bot.jobs.moving import move_to
from core.errors import InputError, StorageError
from storage.database import Database
from storage.tables import Base
from tests.databases import shared_postgresql
from tests.storage.stored.make import STORED
from tests.storage.test_runs import contents


def test_the_migrations_make_the_tables(jury):
    with jury.database.transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_workers_may_start_together_on_an_empty_database(database_url):
    with ThreadPoolExecutor(3) as pool:
        for database in pool.map(Database, [database_url, database_url, "sqlite:///another.db"]):
            with closing(database):
                assert contents(database)["runs"] == []


def test_a_newer_versions_database_is_refused(jury, database_url):
    with jury.database.transaction() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(StorageError, match="newer Prompt Jury"):
        Database(database_url)


@pytest.mark.parametrize(
    "url", ["jury.db", "mysql://me:hunter2@127.0.0.1/x", "sqlite://", "sqlite:///:memory:", "postgresql://me@:port/x"]
)
def test_a_bad_address_is_explained_and_not_quoted(url):
    with pytest.raises(InputError, match="sqlite:///FILE") as caught:
        Database(url)
    assert "hunter2" not in str(caught.value)


def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    (path := tmp_path / "notes.txt").write_text("Some notes. " * 50)
    with pytest.raises(StorageError, match="not a database"):
        Database(f"sqlite:///{path}")
    assert path.read_text() == "Some notes. " * 50


def test_a_move_copies_every_table_and_never_overwrites(tmp_path):
    old_url = f"sqlite:///{shutil.copy(max(STORED.glob('*.db')), tmp_path)}"
    new_url = shared_postgresql().new_database().replace("postgresql://", "postgres://")
    assert move_to(old_url, new_url) == 2
    with closing(Database(old_url)) as old, closing(Database(new_url)) as new:
        before, after = ({name: sorted(map(repr, rows)) for name, rows in contents(db).items()} for db in (old, new))
    assert before == after
    with pytest.raises(InputError, match="already holds runs"):
        move_to(old_url, new_url)


def test_a_move_needs_a_stopped_service_and_another_database(open_jury):
    with pytest.raises(InputError, match="no database at"):
        move_to("sqlite:///promptjury.db", "sqlite:///new.db")
    with working(open_jury()), pytest.raises(InputError, match="Stop it"):
        move_to("sqlite:///promptjury.db", "sqlite:///new.db")
    with pytest.raises(InputError, match="in use"):
        move_to("sqlite:///promptjury.db", "sqlite:///./promptjury.db")
    assert move_to("sqlite:///promptjury.db", "sqlite:///new.db") == 0
