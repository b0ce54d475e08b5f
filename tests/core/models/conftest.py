from concurrent.futures import ThreadPoolExecutor
from threading import Event, Lock

import pytest

from bot.endpoints import model_for
from bot.settings import load_settings
from core.errors import BudgetError
from core.models.caller import Caller
from core.spend import NO_LIMIT, Spend


class Ledger:
    def __init__(self):
        self.cap, self.total, self.replies, self.lock = Spend(NO_LIMIT, NO_LIMIT, 100), Spend(), {}, Lock()

    def recall(self, keys):
        return {key: self.replies[key] for key in keys if key in self.replies}

    def reserve(self, role, worst, held):
        with self.lock:
            if not (self.total + worst + held).fits(self.cap):
                raise BudgetError
            self.total += worst

    def settle(self, role, worst, actual, keep=None):
        with self.lock:
            self.total += (actual or Spend()) - worst
            self.replies.update([keep] if keep else [])


class Clock(Event):
    """Notes each wait between tries instead of waiting."""

    def __init__(self):
        super().__init__()
        self.waits = []

    def wait(self, timeout=None):
        self.waits.append(timeout)
        return self.is_set()


@pytest.fixture
def caller():
    with ThreadPoolExecutor(4) as pool:
        yield Caller(Ledger(), pool, closing=Clock())


@pytest.fixture
def model(provider):
    return model_for(load_settings(), "task")


@pytest.fixture
def requests(provider):
    rows = list(provider.truth)[:12]
    return [{"model": "task", "messages": [{"role": "user", "content": row}], "max_tokens": 20} for row in rows]
