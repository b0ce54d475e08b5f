import csv
from pathlib import Path

import pytest

from tests.provider import error


@pytest.fixture
def run(optimize):
    return optimize("--json", piped="b\nf\n", calls=300).json


def test_apply_labels_every_row_with_the_chosen_prompt_and_overwrites_nothing(promptjury, run, provider):
    texts = list(provider.truth)[-5:]
    with Path("new.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    Path("new-labelled.csv").write_text("mine")
    provider.answered.clear()
    assert "new-labelled-2.csv" in promptjury("apply", run["run"], "new.csv").out
    asked = {request["messages"][-1]["content"]: request["messages"] for request in provider.requests()}
    assert all(messages[:-1] == run["messages"][:-1] for messages in asked.values())
    with Path("new-labelled-2.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1:] == [[str(i), t, provider.label(asked[t])] for i, t in enumerate(texts)]
    assert "already exists" in promptjury("apply", run["run"], "new.csv", "--out", "new.csv").err
    assert Path("new-labelled.csv").read_text() == "mine"


def test_the_prompt_is_tested_on_new_rows_and_on_another_model(promptjury, run, table, provider):
    assert "30 new rows" in promptjury("test", run["run"], table("new.csv", slice(100, 130))).said
    assert "On newer" in promptjury("check", run["run"], "newer").said
    assert provider.calls()["newer"] >= 2 * run["test"]["rows"]


def test_a_use_that_fails_says_why_and_leaves_the_result_alone(promptjury, run, table, provider):
    new = table("new.csv", slice(100, 130))
    too_dear = promptjury("apply", run["run"], new, "--max-cost", 0.00001)
    provider.fault = lambda request: error(404, code="model_not_found")
    retired = promptjury("check", run["run"], "retired")
    assert (too_dear.status, retired.status) == (1, 1)
    assert "needs a budget" in too_dear.err and "does not have" in retired.err
    assert promptjury("resume", "--json").json == run


def test_runs_are_listed_and_deleted(promptjury, run):
    assert f"{run['test']['seed']:.2f} → {run['test']['final']:.2f}" in promptjury("list").said
    promptjury("delete", run["run"], typed="\n")
    assert [listed["run"] for listed in promptjury("list", "--json").json["runs"]] == [run["run"]]
    promptjury("delete", run["run"], typed="y\n")
    assert "no runs" in promptjury("list").said
    assert Path(run["files"]["prompt.txt"]).exists()


def test_apply_says_so_when_it_labels_a_first_line_that_may_be_a_header(promptjury, run, provider):
    Path("list.txt").write_text("\n".join(text for text in list(provider.truth)[-20:] if "," not in text))
    assert "No header was recognised" in promptjury("apply", run["run"], "list.txt").said
    assert Path("list-labelled.csv").read_text(encoding="utf-8-sig").splitlines()[0] == "text,predicted_label"
