import csv
import io
import json
import os
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from html.parser import HTMLParser
from pathlib import Path

import pytest
from sklearn.metrics import f1_score

from bot import exports
from bot.exports.report import MATRIX_LABELS
from bot.runs import controls, intake, voting
from bot.runs.advance import advance
from bot.runs.jury import Jury, new_id
from bot.settings import load_settings
from core.errors import InputError
from core.seed import read_seed
from storage.values import Order
from tests.conftest import EXAMPLES

HOSTILE = "=1+1 <script>alert(1)</script> {input} {{body}} \\g<0> \\1 \"\"\" ''' $x^ \x1b \u2028 é 😀 {% raw %}"
PRODUCTION = (EXAMPLES / "production-seed.txt").read_text(encoding="utf-8")
TWO_SLOTS = "[system]\nRoute it. " + HOSTILE.replace("{{body}}", "") + "\n\n[user]\nFrom {{subject}}: {{body}}"


@pytest.fixture
def jury(provider):
    with closing(Jury(load_settings(calls_in_flight=4))) as jury:
        yield jury


@pytest.fixture
def start(jury, provider):
    def start(seed="Which team?", inputs=("body",), prefix="", count=40):
        provider.truth = {prefix + text: label for text, label in list(provider.truth.items())[:count]}
        table = io.StringIO()
        lines = [(f"{prefix}no. {i}", text, label, i) for i, (text, label) in enumerate(provider.truth.items())]
        csv.writer(table).writerows([("subject", "body", "label", "row"), *lines])
        order = Order(seed=seed, inputs=list(inputs), label="label", max_calls=400)
        proposal = intake.propose(jury, new_id(), "T", order, f"{prefix}t.csv", table.getvalue().encode())
        return intake.start(jury, proposal, "ann")

    return start


@pytest.fixture
def finish(jury, start):
    """A run in which the one card was won by its challenger."""

    def finish(*arguments, reason="", **options):
        id = start(*arguments, **options).id
        advance(jury, id)
        voting.vote(jury, id, 1, "ann", "b")
        voting.give_reason(jury, id, 1, "ann", reason)
        controls.finish(jury, id)
        for _ in range(3):
            advance(jury, id)
        return jury.runs.get(id)

    return finish


def predictions(files):
    return list(csv.DictReader(io.StringIO(files["predictions.csv"].decode("utf-8-sig"), newline="")))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html.decode())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    "seed, inputs, prefix",
    [
        ("Which team?", ["body"], ""),
        (PRODUCTION, ["body"], HOSTILE),
        ("Which team?", ["subject", "body"], HOSTILE),
        (TWO_SLOTS, ["subject", "body"], HOSTILE),
    ],
    ids=["bare", "production", "two columns", "two placeholders"],
)
def test_the_snippet_sends_the_scored_requests_byte_for_byte(jury, provider, finish, seed, inputs, prefix):
    run = finish(seed, inputs, prefix)
    files = exports.files(jury, run)
    rows = jury.split(run).test[: len(run.result.test.final.answers)]
    scored = set(provider.answered)
    provider.answered.clear()
    Path("classify.py").write_bytes(files["classify.py"])
    snippet = runpy.run_path("classify.py")
    with snippet["client"]():
        assert [snippet["classify"](*row.inputs) for row in rows] == run.result.test.final.answers
    assert run.result.node and len(provider.answered) == len(rows) and set(provider.answered) <= scored
    assert provider.requests()[0]["messages"] == run.setup.task.fill(run.result.messages, rows[0].inputs)

    task, described = run.setup.task, json.loads(files["prompt.json"])
    assert (described["messages"], described["parameters"]) == (run.result.messages, run.result.parameters)
    assert sorted(column for columns in described["placeholders"].values() for column in columns) == sorted(inputs)
    again = read_seed(files["prompt.txt"].decode(), task.labels, task.columns)
    assert again.template(again.seed) == run.result.messages


def test_the_snippet_runs_alone_and_sends_nothing_without_its_server(jury, provider, finish):
    run = finish()
    source = exports.files(jury, run)["classify.py"]
    Path("classify.py").write_bytes(source)
    command = [sys.executable, "classify.py", jury.split(run).test[0].text]
    assert subprocess.check_output(command, text=True).strip() == run.result.test.final.answers[0]
    assert b"from core" not in source and b"import core" not in source
    del os.environ["OPENAI_BASE_URL"]
    with pytest.raises(Exception, match="Set OPENAI_BASE_URL"):
        runpy.run_path("classify.py")["client"]()


def test_the_files_agree_with_the_result_and_hold_no_key(jury, provider, finish):
    run = finish(reason="shorter")
    with ThreadPoolExecutor(2) as pool:
        files, same = pool.map(lambda _: exports.files(jury, run), range(2))
    assert files == same and "matplotlib.pyplot" not in sys.modules
    names = ["prompt.txt", "prompt.json", "predictions.csv", "chart.png", "report.html", "classify.py", "votes.jsonl"]
    assert list(files) == names and files["chart.png"].startswith(b"\x89PNG")
    assert not [name for name, content in files.items() if b"sk-simulated" in content or b"127.0.0.1" in content]

    lines = predictions(files)
    assert all(int(line["row_"]) == int(line["row"]) + 2 for line in lines)  # Their own "row" counts from 0.
    gold = [provider.truth[line["body"]] for line in lines]
    for column, trial in (("seed_prediction", run.result.test.seed), ("prediction", run.result.test.final)):
        given = [line[column] for line in lines]
        assert f1_score(gold, given, labels=sorted(set(gold)), average="macro") == pytest.approx(trial.score)

    vote = json.loads(files["votes.jsonl"])
    assert (vote["voter"], vote["choice"], vote["reason"], vote["b"]["prompt"]) == (
        "ann",
        "b",
        "shorter",
        run.result.text,
    )

    page = Page(files["report.html"])
    wrong = [line for line in lines if line["correct"] == "no"]
    classes = [attributes.get("class") for _, attributes in page.tags]
    assert wrong and classes.count("error") == len(wrong) and all(line["body"] in page.text for line in wrong)
    assert classes.count("miss") == len({(line["label"], line["prediction"]) for line in wrong})
    assert all(node.why in page.text for node in jury.runs.search(run.id).tree.nodes)
    assert run.result.headline in page.text


def test_hostile_text_is_no_markup_and_no_formula(jury, provider, finish):
    provider.truth = {text: f"<img src=x>{label}" for text, label in provider.truth.items()}
    provider.labels = sorted(set(provider.truth.values()))
    files = exports.files(jury, finish("Which? <script>x</script>", prefix=HOSTILE, reason="</blockquote><script>"))
    page = Page(files["report.html"])
    assert "<script>alert(1)</script>" in page.text and "script" not in [tag for tag, _ in page.tags]
    addresses = [value for _, attributes in page.tags for name, value in attributes.items() if name in ("src", "href")]
    assert [address[:15] for address in addresses] == ["data:image/png;"]
    assert all(line["body"].startswith("'=") for line in predictions(files))


def test_a_matrix_of_many_labels_keeps_those_with_most_errors(jury, provider, finish):
    provider.truth = {text: f"kind{place % 25}" for place, text in enumerate(provider.truth)}
    provider.labels = sorted(set(provider.truth.values()))
    page = Page(exports.files(jury, finish(count=100))["report.html"])
    assert f"the {MATRIX_LABELS} labels with most errors, of 25" in page.text


def test_a_run_with_no_result_has_no_files(jury, start):
    with pytest.raises(InputError, match="no result yet"):
        exports.files(jury, start())
