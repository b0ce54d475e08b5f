import csv
import json
from contextlib import closing

import pytest

from benchmarks.search.replicate import TASKS, replicate
from benchmarks.search.tables import points
from bot.runs.jury import Jury
from bot.settings import load_settings
from core.search.plan import PRESETS


def test_a_paired_interval_is_two_standard_errors_wide():
    # The mean is 2 points, and the standard error 1.
    assert points([0.01, 0.03]) == "+2.0 (+0.0 to +4.0)"


def test_the_replication_prints_a_row_of_the_papers_table(provider, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PROMPTJURY_DATABASE_URL", f"sqlite:///{tmp_path}/runs.db")
    monkeypatch.setitem(TASKS, "trec", TASKS["trec"]._replace(rows=(20, 30, 20)))
    monkeypatch.setitem(PRESETS, "protoprompt", PRESETS["protoprompt"].model_copy(update={"waves": 1, "depth": 2}))
    with (tmp_path / "trec.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *provider.truth.items()])
    (tmp_path / "seeds.json").write_text(json.dumps({"trec": "Which team?"}), encoding="utf-8")
    replicate(tmp_path, max_cost=5, task=["trec"])
    task, rows, seed, final, *_, paper = capsys.readouterr().out.splitlines()[2].strip("| ").split(" | ")
    assert (task, rows, paper) == ("trec", "20", "86.0")
    with closing(Jury(load_settings())) as jury:
        test = jury.runs.newest()[0].result.test
    assert [float(seed), float(final)] == pytest.approx([100 * test.seed.score, 100 * test.final.score])


def test_the_replication_names_what_the_folder_lacks(tmp_path):
    with pytest.raises(SystemExit, match=r"lacks seeds\.json, cb\.csv"):
        replicate(tmp_path, max_cost=1, task=["cb"])
