import csv
import json
from collections import Counter
from pathlib import Path

import pytest

from core.errors import InputError
from core.tables import read_table, read_unlabelled

DATA = Path(__file__).parents[4] / "shared" / "data"
if not DATA.is_dir():
    pytest.skip("the public data sets are not beside this checkout", allow_module_level=True)

EXPECTED = json.loads((DATA / "files" / "expected.json").read_text(encoding="utf-8"))
READABLE = [name for name, expected in EXPECTED.items() if expected["should_load"]]


@pytest.mark.parametrize("name", READABLE)
def test_file_reads_as_expected(name):
    expected = EXPECTED[name]
    table = read_table((DATA / "files" / name).read_bytes(), name)
    assert list(table.input_columns) == expected["text_columns"]
    assert table.label_column == expected["label_column"]
    assert table.usable_rows == expected["usable_rows"]
    assert table.label_counts == expected["label_counts"]
    assert (" ".join(table.rows[0].inputs), table.rows[0].label) == (expected["first_text"], expected["first_label"])


@pytest.mark.parametrize("name", READABLE)
def test_file_can_be_labelled_again(name):
    expected = EXPECTED[name]
    sheet = read_unlabelled((DATA / "files" / name).read_bytes(), name, expected=expected["text_columns"])
    assert (list(sheet.input_columns), len(sheet.rows)) == (expected["text_columns"], expected["rows"])


@pytest.mark.parametrize("name", sorted(EXPECTED.keys() - READABLE))
def test_span_export_is_refused(name):
    with pytest.raises(InputError, match="span annotations"):
        read_table((DATA / "files" / name).read_bytes(), name)


@pytest.mark.parametrize("path", sorted((DATA / "tasks").glob("*.csv")), ids=lambda path: path.stem)
@pytest.mark.parametrize("with_header", [True, False])
def test_task_reads_as_the_csv_module_reads_it(path, with_header):
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    raw = path.read_bytes()
    table = read_table(raw if with_header else raw.split(b"\n", 1)[1], path.name)
    assert [*table.input_columns, table.label_column] == (header if with_header else list(range(len(header))))
    too_long = [row for row in rows if len("".join(row[:-1]).replace("\r\n", "\n")) > 32_000]
    assert table.label_counts == Counter(row[-1] for row in rows if row not in too_long)
    assert sum("longer than" in row.reason for row in table.left_out) == len(too_long)
