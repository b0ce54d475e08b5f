import csv
import json
import subprocess
import sys
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import get_args

import pytest

from bot.cli import options
from core.scores import Metric
from core.search.plan import Preset, Review
from tests.conftest import EXAMPLES
from tests.provider import error


def test_json_is_one_object_that_agrees_with_the_provider_and_the_files(optimize, provider):
    ran = optimize("--review", "never", "--json", "--metric", "accuracy", calls=300)
    result = ran.json
    assert (ran.status, result["state"], result["metric"]) == (0, "finished", "accuracy")
    assert result["calls"] == {role: provider.calls()[role] for role in ("task", "optimizer", "embedding")}
    assert result["calls"]["task"] + result["calls"]["optimizer"] <= 300
    assert result["messages"][-1] == {"role": "user", "content": "{input}"}
    assert result["parameters"]["model"] == "task"
    low, high = result["test"]["interval"]
    assert low <= result["test"]["final"] - result["test"]["seed"] <= high
    folder = Path(f"promptjury-{result['run']}")
    assert (folder / "prompt.txt").read_bytes().decode() == result["prompt"]
    assert len((folder / "predictions.csv").read_bytes().splitlines()) == 1 + result["test"]["rows"]
    assert "searching" in ran.err and "which prompt is better" not in ran.err


def test_a_server_gets_one_prompt_after_another_so_that_its_cache_holds(promptjury, table, provider, monkeypatch):
    monkeypatch.setenv("PROMPTJURY_CALLS_IN_FLIGHT", "1")
    options = ("--prompt", "Which team?", "--review", "never", "--max-calls", 600, "--json")
    result = promptjury("optimize", table(rows=slice(None)), *options).json
    stretches = [len(list(calls)) for _, calls in groupby(provider.requests("task"), lambda r: r["messages"][:-1])]
    assert stretches[-1] == result["test"]["rows"] <= stretches[-2]
    assert min(stretches) > 1


def test_a_production_seed_comes_back_with_its_placeholder_rules_and_json_answer(promptjury, table):
    path = EXAMPLES / "production-seed.txt"
    seed = path.read_text(encoding="utf-8")
    assert len(seed) >= 10_000
    ran = promptjury("optimize", table(), "--prompt-file", path, "--max-calls", 400, "--json", piped="b\nf\n")
    prompt = ran.json["prompt"]
    assert prompt != seed and prompt.count("{{ticket}}") == 1 and len(ran.json["messages"]) == 1
    lines = iter(prompt.splitlines())
    assert all(line in lines for line in seed.splitlines())  # Every line, in its order.
    assert json.loads(Path(ran.json["files"]["prompt.json"]).read_bytes())["answer_field"] == "team"
    card = ran.err.partition("which prompt is better")[2].partition("Your choice")[0]
    assert "What B changes in A" in card and len(card) < len(seed) / 2


def test_a_drafted_prompt_is_used_only_once_it_is_confirmed(promptjury, table, jury):
    command = ("optimize", table(), "--max-calls", 400)
    assert "Which kind of text is this?" in promptjury(*command, typed="y\nq\n").out
    assert jury.runs.newest() == []
    promptjury(*command, typed="y\nWhich desk takes it?\n\nq\n")
    assert jury.runs.newest()[0].setup.task.seed.instruction == "Which desk takes it?"


def test_saying_no_to_the_preview_spends_nothing(optimize, provider):
    ran = optimize(typed="what\nn\n")
    assert "At most 400 calls" in ran.said and ran.said.count("Start?") == 2
    assert provider.answered == []


@pytest.mark.parametrize("options, typed", [(["--meaning", "1=money back"], "y\nq\n"), ([], "\nmoney back\ny\nq\n")])
def test_the_meaning_of_a_numeric_label_reaches_the_model(promptjury, table, provider, options, typed):
    name = table(labels={label: str(int(label == "refund")) for label in provider.labels})
    promptjury("optimize", name, "--prompt", "Which?", "--max-calls", 300, *options, typed=typed)
    assert "- 1: money back" in provider.requests("task")[0]["messages"][0]["content"]


def test_a_run_starts_from_an_earlier_result_on_a_named_model_without_a_move(optimize, promptjury, provider, jury):
    first = optimize("--json", piped="b\nf\n").json
    provider.answered.clear()
    options = ("--from-run", first["run"], "--model", "newer", "--without", "examples", "--max-calls", 400)
    assert promptjury("optimize", "tickets.csv", *options, piped="q\n").status == 0
    assert provider.requests("newer")[0]["messages"][:-1] == first["messages"][:-1]
    assert "examples" not in jury.runs.newest()[0].setup.plan.moves


def test_a_refused_key_pauses_the_run_and_resume_carries_it_on(optimize, promptjury, provider):
    provider.fault = lambda request: error(401, "sk-simulated-key is wrong")
    ran = optimize("--review", "never", "--json", "--out", "my files", calls=300)
    assert (ran.status, ran.json["state"]) == (1, "paused")
    assert "API key" in ran.err and f"promptjury resume {ran.json['run']} --out 'my files'" in ran.err
    assert "sk-simulated-key" not in ran.said
    provider.fault = lambda request: None
    assert promptjury("resume", "--json").json["state"] == "finished"


def test_another_round_needs_budget_and_marks_its_second_look(optimize, promptjury):
    first = optimize("--review", "never", "--json", calls=200).json
    assert "Add budget" in promptjury("resume", "--another-round").err
    second = promptjury("resume", "--another-round", "--add-calls", 400, "--json").json
    assert second["run"] == first["run"] and second["calls"]["optimizer"] > first["calls"]["optimizer"]
    assert any("second look" in note for note in second["notes"])
    assert sorted(path.name for path in Path(f"promptjury-{first['run']}").glob("prompt*")) == [
        "prompt.json",
        "prompt.txt",
    ]


@pytest.mark.parametrize(
    "arguments, advice",
    [
        ("optimize missing.csv --prompt Which?", "missing.csv cannot be read"),
        ("optimize . --prompt Which?", "cannot be read"),
        ("optimize tickets.csv --prompt=", "The prompt is empty"),
        ("optimize tickets.csv --prompt-file missing.txt", "missing.txt cannot be read"),
        ("optimize tickets.csv --prompt Which? --from-run abc", "only one of"),
        ("optimize tickets.csv --from-run abc", "no run abc"),
        ("optimize tickets.csv --prompt Which? --max-calls 5", "needs at least"),
        ("optimize tickets.csv --prompt Which? --max-cost nan", "an amount in USD"),
        ("optimize tickets.csv --prompt Which? --label team", "no column"),
        ("optimize tickets.csv --prompt Which? --meaning refund", "LABEL=TEXT"),
        ("optimize tickets.csv --prompt Which? --meaning 7=seven", "the labels are"),
        ("optimize tickets.csv --prompt Which? --without luck", "The moves are"),
        ("optimize tickets.csv --prompt Which? --out tickets.csv/files", "not a folder"),
        ("resume", "promptjury optimize"),
        ("apply abc tickets.csv", "no run abc"),
    ],
)
def test_bad_input_is_explained_and_costs_nothing(promptjury, table, provider, arguments, advice):
    table()
    ran = promptjury(*arguments.split())
    assert ran.status and advice in ran.err
    assert provider.answered == []


@pytest.mark.parametrize(
    "option, known", [(options.Metric, Metric), (options.Review, Review), (options.Preset, Preset)]
)
def test_the_options_offer_all_that_the_search_knows(option, known):
    assert get_args(get_args(option)[0])[0] == known


@pytest.mark.parametrize(
    ("arguments", "said", "also_unneeded"),
    [
        (["--help"], "optimize", {"numpy", "pydantic", "rich", "sqlalchemy"}),
        (["inspect", EXAMPLES / "tickets.csv"], "billing", {"sqlalchemy"}),
        (["list"], "optimize FILE", {"genai_prices"}),
    ],
)
def test_quick_commands_import_nothing_heavy_that_they_do_not_need(arguments, said, also_unneeded):
    command = [sys.executable, "-X", "importtime", "-m", "bot.cli", *arguments]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in ran.stderr.splitlines()}
    assert said in ran.stdout and "typer" in imported
    assert not imported & {"openai", "matplotlib", "slack_bolt", "dbos", *also_unneeded}


def test_a_small_budget_is_said_to_cover_few_rounds_before_and_after(optimize):
    said = optimize(calls=200).said
    assert "covers about 1 of the 5 rounds" in said and "--add-calls N --another-round" in said


@pytest.mark.parametrize(("metric", "common"), [("accuracy", (13, 14, 15)), ("macro-f1", (4, 5))])
def test_a_small_test_keeps_a_common_label_among_many_rare_ones(promptjury, provider, metric, common):
    provider.truth = {f"Note {n}": "other" if n >= 300 else f"kind{n % 50}" for n in range(1000)}
    provider.labels = sorted(set(provider.truth.values()))
    Path("t.csv").write_text("\n".join(["text,label", *map(",".join, provider.truth.items())]))
    options = ("--prompt", "Which?", "--review", "never", "--metric", metric, "--max-calls", 200, "--json")
    ran = promptjury("optimize", "t.csv", *options)
    with Path(ran.json["files"]["predictions.csv"]).open(encoding="utf-8-sig") as file:
        tested = Counter(row["label"] for row in csv.DictReader(file))
    assert tested.total() == 20 and tested["other"] in common
    assert f"room for only {len(tested)} of 51 labels" in ran.said
