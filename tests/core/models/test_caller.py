import threading
import time
from dataclasses import replace

import pytest

from bot.endpoints import model_for
from bot.settings import load_settings
from core.errors import BudgetError
from core.spend import NO_LIMIT, Spend
from tests.provider import completion


def test_calls_go_side_by_side_and_replies_keep_their_order(provider, caller, model, requests):
    together = threading.Barrier(4, timeout=20)

    def echo(request):
        time.sleep(0.01 * (3 - together.wait()))
        return completion(request, request["messages"][0]["content"])

    provider.fault = echo
    assert [reply.text for reply in caller.ask_all(model, requests)] == list(provider.truth)[:12]


def test_a_reply_is_bought_once_for_each_workspace_endpoint_and_repeat(provider, caller, model, requests):
    caller.ask_all(model, requests[:2] * 3)
    caller.ask(model, dict(reversed(requests[0].items())))
    assert provider.requests() in (requests[:2], requests[1::-1])
    caller.ask(model, requests[0], repeat=1)
    caller.ask(replace(model, endpoint="other"), requests[0])
    replace(caller, workspace="other").ask(model, requests[0])
    assert len(provider.answered) == caller.ledger.total.calls == 5


def test_the_budget_is_checked_before_each_call(provider, caller, model, requests):
    caller.ledger.cap, caller.held = Spend(7, NO_LIMIT, 1), Spend(calls=2)
    with pytest.raises(BudgetError):
        caller.ask_all(model, requests)
    assert len(provider.answered) == len(caller.ledger.replies) == 5


def test_worst_cases_in_flight_do_not_crowd_out_calls_that_fit(provider, caller, model, requests):
    provider.task_delay, caller.ledger.cap = 0.01, Spend(NO_LIMIT, 750, 1)
    assert len(caller.ask_all(model, requests)) == len(provider.answered) == 12


def test_the_charge_follows_the_servers_count(provider, caller, model, requests):
    status, body, headers = completion(requests[0], "refund")
    body["usage"] = {"prompt_tokens": 100, "completion_tokens": 2, "total_tokens": 110}
    provider.fault = lambda request: (status, body, headers)
    caller.ask(model, requests[0])
    assert caller.ledger.total == Spend(1, 110, pytest.approx((100 * 0.1 + 10 * 0.5) / 1e6))


def test_a_server_that_counts_nothing_is_not_free_nor_asked_twice(provider, caller, model, requests):
    status, body, headers = completion(requests[0], "refund \ud83d", "length")
    provider.fault = lambda request: (status, body | {"usage": None}, headers)
    assert caller.ask(model, requests[0]).text == "refund ?"
    assert caller.ledger.total.calls == 1 and caller.ledger.total.usd > 0


def test_embeddings_are_put_in_order_and_are_not_counted_as_calls(provider, caller):
    data = [{"index": 1, "embedding": [0, 1]}, {"index": 0, "embedding": [1, 0]}]
    provider.fault = lambda request: (200, {"data": data, "usage": {"prompt_tokens": 4}}, {})
    reply = caller.ask(model_for(load_settings(), "embedding"), {"model": "embedding", "input": ["a", "b"]})
    assert reply.vectors == [[1, 0], [0, 1]]
    assert (caller.ledger.total.calls, caller.ledger.total.tokens) == (0, 4)
