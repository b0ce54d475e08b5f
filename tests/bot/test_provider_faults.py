"""Whole runs against a provider that fails."""

import json
import random
from collections import Counter
from contextlib import closing
from pathlib import Path
from threading import Lock

import pytest

from bot.runs import advance, controls, intake
from bot.runs.jury import Jury, new_id
from bot.settings import load_settings
from core.search.plan import PRESETS, Plan
from storage.values import Order
from tests.provider import DROP, completion, error

TABLE = b"\n".join((Path(__file__).parents[2] / "examples/tickets.csv").read_bytes().splitlines()[:61])
ANY = {"model": "any", "messages": []}
PASSING = [
    error(429, code="rate_limit_exceeded"),
    error(429, code="rate_limit_exceeded", retry_after_ms=1),
    error(500),
    error(503),
    DROP,
    completion(ANY, "ref", "length"),
    completion(ANY, ""),
    completion(ANY, "", "content_filter"),
]
LASTING = [
    ("task", error(429, code="insufficient_quota"), "Add credit"),
    ("optimizer", error(401, "Incorrect API key: sk-simulated-key"), "Set a valid OPENAI_API_KEY"),
    ("optimizer", error(404, code="model_not_found"), "PROMPTJURY_OPTIMIZER_MODEL"),
    ("task", error(404, code="model_not_found"), "PROMPTJURY_TASK_MODEL"),
    ("task", error(503), "Resume later"),
]


@pytest.fixture
def jury(provider, monkeypatch):
    monkeypatch.setattr("core.models.caller.FIRST_WAIT", 0.0001)
    monkeypatch.setitem(PRESETS, None, Plan(rounds=2))
    with closing(Jury(load_settings(calls_in_flight=4))) as jury:
        yield jury


def start(jury, workspace):
    """Each workspace buys its own replies."""
    order = Order(seed="Which team should handle this?", review="never")
    return intake.start(jury, intake.propose(jury, new_id(), workspace, order, "t.csv", TABLE), "owner").id


def work(jury, run_id):
    while advance.is_due(run := jury.runs.get(run_id)):
        advance.advance(jury, run_id)
    return run


def outcome(jury, run):
    assert run.state == "finished", run.paused
    prompts = [(node.prompt, node.answers) for node in jury.runs.search(run.id).tree.nodes]
    return run.result.messages, run.result.test.interval, prompts


def test_faults_change_nothing_about_a_run(jury, provider):
    calm = outcome(jury, work(jury, start(jury, "calm")))
    bought, tries, lock, failed = Counter(provider.answered), Counter(), Lock(), []

    def one_in_five(request):
        with lock:
            tries[text := json.dumps(request)] += 1
            draw = random.Random(f"{text}{tries[text]}")
            failed.append(draw.random() < 0.2)
            return draw.choice(PASSING) if failed[-1] else None

    provider.fault, provider.answered = one_in_five, []
    assert outcome(jury, work(jury, start(jury, "stormy"))) == calm
    assert 0.15 < sum(failed) / len(failed) < 0.25 and Counter(provider.answered) == bought

    provider.answered, run_id = [], start(jury, "paused")
    for model, fault, advice in LASTING:
        begins = len(provider.answered) + 2

        def lasting(request, model=model, fault=fault, begins=begins):
            return fault if request["model"] == model and len(provider.answered) >= begins else None

        provider.fault = lasting
        reason = work(jury, run_id).paused
        assert advice in reason and "sk-" not in reason
        controls.resume(jury, run_id)
    provider.fault = lambda request: None
    assert outcome(jury, work(jury, run_id)) == calm
    assert Counter(provider.answered) == bought


def test_a_run_finishes_on_a_server_that_refuses_most_parameters(jury, provider):
    refused = {"response_format", "temperature", "max_tokens", "reasoning_effort", "input"}
    provider.fault = lambda request: error(400, "Unsupported parameter") if refused & set(request) else None
    run = work(jury, start(jury, "strict"))
    assert "feedback" in {node.move for node in jury.runs.search(run.id).tree.nodes}
    assert set(run.result.parameters) == {"model", "max_completion_tokens"}
