from pathlib import Path

import pytest

from tests.conftest import EXAMPLES


def test_json_names_the_columns_counts_and_rows_left_out(promptjury):
    Path("t.csv").write_text("id,text,label\n1,Where is it?,late\n2,Where is it?,late\n3,No label,\n4,Pay me,refund\n")
    found = promptjury("inspect", "t.csv", "--json").json
    assert (found["input_columns"], found["label_column"]) == (["text"], "label")
    assert (found["usable_rows"], found["label_counts"]) == (3, {"late": 2, "refund": 1})
    assert [row["row"] for row in found["left_out"] if "label" in row["reason"]] == [4]


@pytest.mark.parametrize(
    "options, expected",
    [([], "391 usable rows"), (["--prompt-file", EXAMPLES / "production-seed.txt"], 'the field "team"')],
)
def test_it_needs_no_key_and_leaves_nothing_behind(promptjury, options, expected):
    ran = promptjury("inspect", EXAMPLES / "tickets.csv", *options)
    assert ran.status == 0 and expected in ran.said
    assert list(Path().iterdir()) == []
