import csv
import os
from pathlib import Path

import pytest

from tests.provider import Provider

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(autouse=True)
def no_real_settings(monkeypatch, tmp_path):
    """No test can spend a developer's money, or read their `.env`."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "SLACK_", "PROMPTJURY_")):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def provider(monkeypatch):
    """A simulated provider that knows the example's labels, with the settings pointing at it."""
    with (EXAMPLES / "tickets.csv").open(encoding="utf-8", newline="") as file:
        truth = {row[-2]: row[-1] for row in list(csv.reader(file))[1:]}
    with Provider(truth) as provider:
        for name, value in provider.environment.items():
            monkeypatch.setenv(name, value)
        yield provider
