"""The label audit asks for logprobs through the real client, and does without them where it gets none."""

import math

import pytest

from core.prompt import Prompt
from core.rows import Row
from core.search.audit import MOST_DOUBTS, audit
from core.search.lab import Lab, Models
from core.search.plan import Plan
from core.search.step import new_search
from core.search.tree import Node
from core.seed import read_seed
from core.split import Split
from tests.provider import completion, error

ROWS = [Row(number, (f"row {number}",), "spam") for number in range(100)]


@pytest.fixture
def lab(caller, model):
    task = read_seed("Is it spam?", ["ham", "spam"], ["text"])
    search = new_search(task, Plan())
    search.tree.add(Node(parent=0, move="paraphrase", prompt=Prompt(instruction="Spam or not?")))
    return Lab(task, Plan(), Split(ROWS[:30], ROWS[30:70], ROWS[70:]), Models(model, model, None), caller, search)


def with_logprobs(request):
    """The higher a row's number, the less likely its label."""
    status, body, headers = completion(request, "ham")
    spam = 1 / (3 + int(request["messages"][-1]["content"].split()[1]))
    options = [{"token": "ham", "logprob": math.log(1 - spam)}, {"token": "sp", "logprob": math.log(spam)}]
    body["choices"][0]["logprobs"] = {"content": [options[0] | {"bytes": None, "top_logprobs": options}]}
    return status, body, headers


@pytest.mark.parametrize(
    ("server", "shown", "asked"),
    [
        (with_logprobs, range(29, 29 - MOST_DOUBTS, -1), 60),
        (lambda request: completion(request, "ham"), range(MOST_DOUBTS), 1),
        (lambda request: error(400, "Unknown name logprobs"), range(MOST_DOUBTS), 1),
        (lambda request: error(403, "You may not request logprobs from this model"), range(MOST_DOUBTS), 1),
    ],
    ids=["gives them", "ignores the field", "refuses it", "forbids it"],
)
def test_the_audit_shows_the_least_likely_labels_where_it_can(provider, lab, server, shown, asked):
    requests = []

    def fault(request):
        if "logprobs" not in request:
            return completion(request, "ham")
        requests.append(request)
        return server(request)

    provider.fault = fault
    assert [(doubt.row, doubt.suggestion) for doubt in audit(lab)] == [(number, "ham") for number in shown]
    assert len(requests) == asked
