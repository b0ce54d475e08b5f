"""A real process is killed, and `resume` carries on."""

import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing, contextmanager
from itertools import count
from threading import Event

import pytest

from tests.provider import DROP

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Needs POSIX signals.")


@pytest.fixture
def command(table):
    """With no cap on calls, those that are lost in flight do not change the search."""
    return ["optimize", table(rows=slice(40)), "--prompt", "Which team?", "--json"]


@contextmanager
def started(command):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it, and so would its children.
    with subprocess.Popen([sys.executable, "-m", "bot.cli", *command], text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(process, condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.05)


def read_until(process, words):
    assert any(words in line for line in process.stderr)


def hold_after(provider, replies, then):
    """Later requests wait until the event that this gives is set. The list grows by each of them."""
    numbers, held, release = count(), [], Event()

    def fault(request):
        if next(numbers) < replies or release.is_set():
            return None
        held.append(request)
        release.wait(60)
        release.set()
        return then

    provider.fault = fault
    return held, release


def stored_replies():
    with closing(sqlite3.connect("promptjury.db")) as database:
        return database.execute("SELECT count(*) FROM replies").fetchone()[0]


def test_after_kills_in_the_search_and_at_a_card_nothing_is_lost_or_bought_again(
    command, promptjury, provider, jury, monkeypatch
):
    held, release = hold_after(provider, 40, DROP)
    with started(command) as process:
        wait_until(process, lambda: held and stored_replies() == 40)
    release.set()

    with started(["resume", "--json"]) as process:
        read_until(process, "Type a key")
        process.stdin.write("b it has examples\n")
        process.stdin.flush()
        read_until(process, "Type a key")
    assert process.returncode == -signal.SIGKILL

    resumed = promptjury("resume", "--json", piped="a\nf\n")
    votes = [(vote.choice, vote.reason) for poll in jury.runs.get(resumed.json["run"]).cards for vote in poll.votes]
    assert votes == [("b", "it has examples"), ("a", "")]
    assert "Round 1 of 5: which" not in resumed.err

    bought = Counter(provider.answered)
    provider.answered.clear()
    monkeypatch.setenv("PROMPTJURY_DATABASE_URL", "sqlite:///undisturbed.db")
    undisturbed = promptjury(*command, piped="b it has examples\na\nf\n")
    assert bought == Counter(provider.answered)
    assert [resumed.json[key] for key in ("messages", "test")] == [
        undisturbed.json[key] for key in ("messages", "test")
    ]


def test_ctrl_c_stores_the_replies_in_flight_and_says_how_to_go_on(command, promptjury, provider):
    held, release = hold_after(provider, 10, None)
    with started(command) as process:
        wait_until(process, lambda: held and stored_replies() == 10)
        process.send_signal(signal.SIGINT)
        read_until(process, "promptjury resume")
        release.set()
        assert "Traceback" not in process.stderr.read() and process.wait() == 130
    assert stored_replies() == len(provider.answered) > 10
    assert promptjury("resume", "--json", piped="q\n").json["state"] == "waiting"
