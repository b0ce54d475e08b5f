"""Empty databases of both kinds. Import `database_url` into a conftest, or a test module, to run on both."""

import atexit
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import psycopg
import pytest


def postgresql_programs():
    on_path = [Path(found).resolve() for found in [shutil.which("initdb")] if found]
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    return next((initdb.parent for initdb in on_path + debian), None)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class PostgreSQL:
    """A throwaway server on loopback. Unless it is `durable`, it does not wait for the disk."""

    def __init__(self, *, durable=False):
        self.folder, self.port, self.durable = Path(tempfile.mkdtemp(prefix="promptjury-pg-")), free_port(), durable
        self.user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None  # It refuses to run as root.
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "--username=jury", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        self.start()

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync={self.durable}"
        self._run("pg_ctl", "start", "--wait", f"--log={self.folder / 'log'}", f"--options={options}")

    def crash(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def close(self):
        if (self.folder / "data" / "postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self.folder)

    def new_database(self):
        name, server = f"jury_{secrets.token_hex(4)}", f"postgresql://jury@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, program, *arguments):
        command = [postgresql_programs() / program, f"--pgdata={self.folder / 'data'}", *arguments]
        done = subprocess.run(command, user=self.user, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


def need_postgresql():
    if postgresql_programs() is None:
        pytest.skip("PostgreSQL's initdb is not installed")


@cache
def shared_postgresql():
    """One server for each test process, started when a test first needs it."""
    need_postgresql()
    server = PostgreSQL()
    atexit.register(server.close)
    return server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path, monkeypatch):
    """An empty database, with the settings pointing at it."""
    url = f"sqlite:///{tmp_path / 'jury.db'}" if request.param == "sqlite" else shared_postgresql().new_database()
    monkeypatch.setenv("PROMPTJURY_DATABASE_URL", url)
    return url
