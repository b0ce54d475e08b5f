"""Real tables, saved again as spreadsheets and people save them."""

import csv
import io
from pathlib import Path

import openpyxl
import pytest

from core.tables import read_table

ROOT = Path(__file__).parents[3]
PUBLIC = ROOT.parent / "shared/data/files"
FILES = [ROOT / "examples/tickets.csv", PUBLIC / "sentimentdataset.csv", PUBLIC / "ISEAR_dataset_cleaned.csv"]


def as_text(rows, encoding, top="", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return (top + text.getvalue()).encode(encoding)


def as_workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [["Labelled in March"], [], *rows]:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


SAVERS = {
    "European Excel": lambda rows: as_text(rows, "utf-8-sig", delimiter=";"),
    "Unicode text": lambda rows: as_text(rows, "utf-16", delimiter="\t"),
    "title and blank rows": lambda rows: as_text([r for row in rows for r in (row, [])], "utf-8", "Our rows\r\n\r\n"),
    "index column": lambda rows: as_text([[place or "", *row] for place, row in enumerate(rows)], "utf-8"),
    "workbook": as_workbook,
}


@pytest.mark.parametrize("saver", SAVERS)
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_it_reads_as_the_clean_one(path, saver):
    if not path.exists():
        pytest.skip("the public data sets are not beside this checkout")
    rows = list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))[:300]
    clean, saved = (read_table(raw, "table") for raw in (as_text(rows, "utf-8"), SAVERS[saver](rows)))
    assert [(row.inputs, row.label) for row in saved.rows] == [(row.inputs, row.label) for row in clean.rows]
    assert (saved.label_counts, len(saved.left_out)) == (clean.label_counts, len(clean.left_out))
