"""Sends requests side by side. The only place that retries, and the only one that spends."""

import hashlib
import json
import random
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, wait
from dataclasses import dataclass, field
from threading import Event

from core.errors import BudgetError, DayCapError, OutageError, ProviderError, StoppedError
from core.labels import without_thoughts
from core.models.faults import PassingError
from core.models.model import Ledger, Model, Reply, Request, output_cap
from core.models.wire import send
from core.spend import Spend

TRIES = 9
FLAWED_TRIES = 6
FIRST_WAIT, LONGEST_WAIT = 0.2, 120


@dataclass
class Caller:
    ledger: Ledger
    pool: Executor  # Shared by the process; its size is the cap on calls in flight.
    workspace: str = ""
    held: Spend = field(default_factory=Spend)  # Kept back for the final test.
    on_reply: Callable[[], None] = lambda: None
    closing: Event = field(default_factory=Event)  # Set when the process stops, to cut short the waits between tries.

    def ask(self, model: Model, request: Request, repeat: int = 0) -> Reply:
        return self.ask_all(model, [request], repeat)[0]

    def ask_all(self, model: Model, requests: Sequence[Request], repeat: int = 0) -> list[Reply]:
        """Replies in the order of the requests. Another `repeat` buys a fresh sample of a stored request."""
        keys = [self._key(model, request, repeat) for request in requests]
        replies = dict(self.ledger.recall(keys))
        missing = {key: request for key, request in zip(keys, requests, strict=True) if key not in replies}
        failed = Event()

        def buy(key: str) -> None:
            try:
                if not failed.is_set():
                    replies[key] = self._buy(model, missing[key], key)
            except BaseException:
                failed.set()
                raise

        futures = [self.pool.submit(buy, key) for key in missing]
        try:
            wait(futures)
        finally:
            failed.set()  # After Ctrl-C, the calls that are still queued are not sent.
        for future in futures:
            if not isinstance(future.exception(), BudgetError | DayCapError):
                future.result()
        # Worst cases in flight can crowd out calls that fit once those have settled.
        for key in missing:
            if key not in replies:
                replies[key] = self._buy(model, missing[key], key)
        return [replies[key] for key in keys]

    def _key(self, model: Model, request: Request, repeat: int) -> str:
        identity = json.dumps([self.workspace, model.endpoint, request, repeat], sort_keys=True)
        return hashlib.sha256(identity.encode()).hexdigest()

    def _buy(self, model: Model, request: Request, key: str) -> Reply:
        worst, failures, flaws = model.worst_case(request), 0, 0
        while True:
            self.ledger.reserve(model.role, worst, self.held)
            try:
                reply, cost = send(model, request)
            except PassingError as error:
                self.ledger.settle(model.role, worst, worst if error.lost else None)
                failures += 1
                self._back_off(model, error, failures)
                continue
            except ProviderError:
                self.ledger.settle(model.role, worst, None)
                raise
            flaws += 1
            final = flaws == FLAWED_TRIES or not _is_flawed(reply, request)
            self.ledger.settle(model.role, worst, cost, (key, reply) if final else None)
            if final:
                self.on_reply()
                return reply

    def _back_off(self, model: Model, error: PassingError, failures: int) -> None:
        if failures == TRIES or (error.wait or 0) > LONGEST_WAIT:
            raise OutageError(
                f"The server of {model.name} is not working: {error}. "
                f"Resume later, and if it lasts, check {model.url_setting} and the provider's status."
            ) from None
        if self.closing.wait(error.wait or FIRST_WAIT * 2 ** (failures - 1) * random.uniform(0.5, 1)):
            raise StoppedError("This process is stopping.") from None


def _is_flawed(reply: Reply, request: Request) -> bool:
    """Whether the provider spoiled the reply. One that ran to its cap is the model's own doing, and stands."""
    if reply.finish == "length":
        return reply.output_tokens < output_cap(request) - 1
    return reply.finish != "too long" and not reply.vectors and not without_thoughts(reply.text)
