"""Fixtures for tests that need open databases."""

from contextlib import ExitStack, closing

import pytest

from bot.runs.jury import Jury
from bot.settings import load_settings


@pytest.fixture
def open_jury(provider):
    """Each jury stands for one more worker on the same database."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(closing(Jury(load_settings(**settings))))


@pytest.fixture
def jury(database_url, open_jury):
    return open_jury()
