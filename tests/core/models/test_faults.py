import threading
import traceback

import pytest

from bot.endpoints import model_for
from bot.settings import load_settings
from core.errors import OutageError, ProviderError, StoppedError
from core.models.caller import FLAWED_TRIES, TRIES
from core.models.faults import RefusedError
from tests.provider import DROP, completion, error

ANY = {"model": "task", "messages": []}
FREE = {
    "429": error(429, code="rate_limit_exceeded"),
    "500": error(500),
    "503": error(503),
    "408": error(408),
    "an error with status 200": (200, {"error": {"message": "upstream failed", "code": 502}}, {}),
    "no completion": (200, "<html>", {}),
    "no choices": (200, {"choices": None}, {}),
}
BILLED = {
    "dropped": DROP,
    "cut off": completion(ANY, "ref", "length"),
    "empty": completion(ANY, ""),
    "only thoughts": completion(ANY, "<think>so</think>"),
    "filtered": completion(ANY, "refund", "content_filter"),
}


def fail(provider, *faults):
    """The next requests get these faults. Gives the list of those still to come."""
    left = list(faults)
    provider.fault = lambda request: left.pop(0) if left else None
    return left


@pytest.mark.parametrize("name", FREE | BILLED)
def test_a_passing_fault_is_retried_and_only_the_sound_reply_is_kept(name, provider, caller, model, requests):
    fail(provider, *[(FREE | BILLED)[name]] * 2)
    reply = caller.ask(model, requests[0])
    assert (reply.text, reply.finish) == (provider.label(requests[0]["messages"]), "stop")
    assert list(caller.ledger.replies.values()) == [reply]
    assert caller.ledger.total.calls == (3 if name in BILLED else 1)


def test_a_time_out_is_retried_and_charged_its_worst_case(provider, caller, requests):
    model, given_up = model_for(load_settings(timeout=0.5), "task"), threading.Event()
    provider.fault = lambda request: None if caller.closing.waits else given_up.wait(20) and DROP
    assert caller.ask(model, requests[0]).text in provider.labels
    given_up.set()
    assert caller.ledger.total.tokens > model.worst_case(requests[0]).tokens


def test_retry_after_is_obeyed(provider, caller, model, requests):
    fail(
        provider, error(429, retry_after=7), error(429, retry_after=9, retry_after_ms=250), error(429, retry_after=999)
    )
    with pytest.raises(OutageError, match="429"):
        caller.ask(model, requests[0])
    assert caller.closing.waits == [7, 0.25]


def test_there_is_one_layer_of_retries_and_its_waits_grow(provider, caller, model, requests):
    left = fail(provider, *[error(503)] * 100)
    with pytest.raises(OutageError, match=r"status 503\. Resume later"):
        caller.ask(model, requests[0])
    assert 100 - len(left) == TRIES and caller.ledger.total.calls == 0
    assert caller.closing.waits == sorted(caller.closing.waits) and sum(caller.closing.waits) > 20


def test_a_stopping_process_tries_no_more(provider, caller, model, requests):
    left = fail(provider, error(429, retry_after=100), error(500))
    caller.closing.set()
    with pytest.raises(StoppedError):
        caller.ask(model, requests[0])
    assert len(left) == 1


def test_a_server_that_is_down_costs_nothing(provider, caller, model, requests):
    provider.__exit__()
    with pytest.raises(OutageError, match="cannot be reached"):
        caller.ask(model, requests[0])
    assert caller.ledger.total.tokens == 0


@pytest.mark.parametrize(
    ("fault", "finish", "calls"),
    [
        (BILLED["filtered"], "withheld", FLAWED_TRIES),
        (error(400, code="content_filter"), "withheld", 0),
        (error(400, code="context_length_exceeded"), "too long", 0),
        (error(500, "the request exceeds the available context size"), "too long", 0),
    ],
)
def test_a_row_that_never_gets_an_answer_has_no_label(fault, finish, calls, provider, caller, model, requests):
    provider.fault = lambda request: fault
    reply = caller.ask(model, requests[0])
    assert (reply.text, reply.finish, caller.ledger.total.calls) == ("", finish, calls)


@pytest.mark.parametrize(
    ("status", "code", "advice"),
    [
        (429, "insufficient_quota", "Add credit"),
        (429, "project_spend_limit_exceeded", "Add credit"),
        (402, None, "Add credit"),
        (200, 402, "Add credit"),
        (400, "Your credit balance is too low", "Add credit"),
        (401, "invalid_api_key", "Set a valid OPENAI_API_KEY"),
        (400, "API_KEY_INVALID", "Set a valid OPENAI_API_KEY"),
        (404, "model_not_found", "PROMPTJURY_TASK_MODEL"),
        (403, "model_not_found", "PROMPTJURY_TASK_MODEL"),
        (422, "temperature", "status 422, about .*temperature"),
    ],
)
def test_a_lasting_fault_says_what_to_do_and_quotes_nothing(status, code, advice, provider, caller, model, requests):
    key, seen = provider.environment["OPENAI_API_KEY"], []
    provider.fault = lambda request: seen.append(request) or error(status, f"{key} sent {request}", code)
    with pytest.raises(ProviderError, match=advice) as caught:
        caller.ask_all(model, requests)
    logged = "".join(traceback.format_exception(caught.value))
    assert not any(secret in logged for secret in (key, *provider.truth))
    assert len(seen) <= 4 and caller.ledger.total.calls == 0 and not caller.ledger.replies


def test_a_schema_is_refused_for_free(provider, caller, model, requests):
    provider.fault = lambda request: error(400, "no response_format here") if "response_format" in request else None
    with pytest.raises(RefusedError, match="about response_format"):
        caller.ask(model, requests[0] | {"response_format": {"type": "json_object"}})
    assert caller.ask(model, requests[0]).text and caller.ledger.total.calls == 1
