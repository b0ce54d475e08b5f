import csv
import io

import pytest

from core.tables import write_csv


def read_back(raw):
    return list(csv.reader(io.StringIO(raw.decode("utf-8-sig"), newline="")))


def test_excel_gets_a_byte_order_mark_and_windows_line_ends():
    assert write_csv(["ID", 1], [["é", "好"]]) == "\ufeffID,1\r\né,好\r\n".encode()


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "\n=1", "＝1", "- item"])
def test_no_cell_becomes_a_formula(cell):
    assert read_back(write_csv([cell], [[cell]])) == [[f"'{cell}"]] * 2


@pytest.mark.parametrize("cell", ["-1", "+2.5", "-1e-3", "-0,5", "a=b", 'say "hi",\nthen go', ""])
def test_other_cells_are_unchanged(cell):
    assert read_back(write_csv(["x"], [[cell]]))[1] == [cell]
