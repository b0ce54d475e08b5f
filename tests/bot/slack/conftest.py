from contextlib import ExitStack, closing

import pytest

from bot.runs.jury import Jury
from bot.service import serving
from bot.settings import load_settings
from tests.bot.slack.kit import Team


class App:
    """The whole service, in this process."""

    def __init__(self, team):
        self.team, self.stack = team, ExitStack()

    def start(self, listen="http", **settings):
        """Stops it first, if it is running."""
        self.stack.close()
        self.jury = self.stack.enter_context(closing(Jury(load_settings(**settings))))
        service = self.stack.enter_context(serving(self.jury, listen=listen, port=0))
        if listen == "http":
            self.team.deliver_to(f"http://127.0.0.1:{service.port}/slack/events")
        else:
            self.team.wait_connected()
        return self

    def run(self, root):
        return self.jury.runs.get(self.team.run_id(root))


@pytest.fixture
def team(monkeypatch):
    monkeypatch.setattr("bot.slack.publisher.PACE_SECONDS", 0.05)
    with Team() as team:
        team.ack_seconds = team.trigger_seconds = 60  # Speed is for the benchmarks.
        for name, value in team.environment.items():
            monkeypatch.setenv(name, value)
        yield team


@pytest.fixture
def stopped(team, provider):
    app = App(team)
    with app.stack:
        yield app


@pytest.fixture
def app(stopped):
    return stopped.start()
