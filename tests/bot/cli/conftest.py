import csv
import io
import json
import sys
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pytest

from bot.cli import main
from bot.runs.jury import Jury
from bot.settings import load_settings


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def said(self):
        """Both streams, wherever their lines were wrapped."""
        return " ".join(f"{self.out} {self.err}".split())


class Keyboard(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def promptjury(monkeypatch, capsys):
    """Runs a command in this process. `piped` is its standard input, and `typed` is the same from a keyboard."""
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE", "VISUAL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("PROMPTJURY_CALLS_IN_FLIGHT", "4")

    def run(*arguments, piped="", typed=None):
        monkeypatch.setattr(sys, "argv", ["promptjury", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(piped) if typed is None else Keyboard(typed))
        with pytest.raises(SystemExit) as exit:
            main()
        return Ran(exit.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def table(provider):
    """Writes some of the example's rows to a file."""

    def write(name="tickets.csv", rows=slice(50), labels=None):
        lines = [(text, (labels or {}).get(label, label)) for text, label in list(provider.truth.items())[rows]]
        with Path(name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *lines])
        return name

    return write


@pytest.fixture
def optimize(promptjury, table):
    """A small run from a bare seed."""

    def run(*options, calls=400, **keys):
        return promptjury("optimize", table(), "--prompt", "Which team?", "--max-calls", calls, *options, **keys)

    return run


@pytest.fixture
def jury(provider):
    """Looks into the database that the commands use."""
    with closing(Jury(load_settings())) as jury:
        yield jury
