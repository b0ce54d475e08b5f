"""Reads tables as people save them, and writes CSV that spreadsheets open safely."""

from core.tables.columns import ColumnsUnclear
from core.tables.labelled import Table, read_table
from core.tables.limits import MAX_BYTES, MAX_LABELS, MAX_ROWS, check_size
from core.tables.records import Column, LeftOut
from core.tables.text import decode
from core.tables.unlabelled import Sheet, read_unlabelled
from core.tables.writer import write_csv

__all__ = [
    "MAX_BYTES",
    "MAX_LABELS",
    "MAX_ROWS",
    "Column",
    "ColumnsUnclear",
    "LeftOut",
    "Sheet",
    "Table",
    "check_size",
    "decode",
    "read_table",
    "read_unlabelled",
    "write_csv",
]
