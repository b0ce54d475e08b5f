import pytest

from core.errors import InputError, ProviderError
from core.models.dialect import THINKING_TOKENS, find_dialect
from core.models.model import output_cap
from tests.provider import completion, error

ROOMY = 20 + THINKING_TOKENS


def server(*refuses, thinks=False):
    """One that `thinks` does so unless it is told not to, and answers only if it has room."""

    def fault(request):
        if refused := set(refuses) & set(request):
            return error(400, f"Unsupported parameter: {refused}")
        if thinks and "reasoning_effort" not in request and output_cap(request) < 1000:
            return completion(request, " " * 80, "length")
        return None

    return fault


@pytest.mark.parametrize(
    ("fault", "parameters"),
    [
        (server(), {"max_tokens": 20, "temperature": 0}),
        (server("temperature", "reasoning_effort"), {"max_tokens": 20}),
        (server("max_tokens", "reasoning_effort"), {"max_completion_tokens": 20, "temperature": 0}),
        (
            server("max_tokens", thinks=True),
            {"max_completion_tokens": 20, "temperature": 0, "reasoning_effort": "none"},
        ),
        (server("max_tokens", "temperature", "reasoning_effort"), {"max_completion_tokens": ROOMY}),
        (server(thinks=True), {"max_tokens": 20, "temperature": 0, "reasoning_effort": "none"}),
        (server("reasoning_effort", thinks=True), {"max_tokens": ROOMY, "temperature": 0}),
    ],
)
def test_the_fewest_parameters_that_work_are_found(fault, parameters, provider, caller, model, requests):
    provider.fault = fault
    dialect = find_dialect(caller, model, requests[0]["messages"], 20)
    assert dialect.parameters(model, 20, 0) == {"model": "task", **parameters}
    assert caller.ask(model, dialect.request(model, requests[1]["messages"], 20, 0)).text in provider.labels


@pytest.mark.parametrize(
    ("fault", "kind", "message"),
    [
        (error(400, "System role not supported"), ProviderError, "about system role"),
        (error(400, code="context_length_exceeded"), InputError, "too long for task"),
    ],
)
def test_a_model_that_takes_nothing_says_why(fault, kind, message, provider, caller, model, requests):
    provider.fault = lambda request: fault
    with pytest.raises(kind, match=message):
        find_dialect(caller, model, requests[0]["messages"], 20)
    assert caller.ledger.total.calls == 0
