"""Tells the formats apart by content, as file names often lie."""

import re
from collections.abc import Collection

from core.errors import InputError
from core.tables.delimited import open_delimited
from core.tables.jsonl import open_json
from core.tables.limits import check_size
from core.tables.records import Source
from core.tables.text import decode
from core.tables.workbook import OLE, ZIP, open_workbook

BLANK = re.compile(r"[\s,;]*+")
JSON = re.compile(r'(?:\s*(?:```|//|#).*\n){0,5}\s*(?:\[\s*)?\{\s*"')
DOCUMENT = re.compile(r"\s*(?:%PDF-|\{\\rtf|<\?xml|<!doctype|<html|<table)", re.IGNORECASE)


def open_source(raw: bytes, name: str, wanted: Collection[str], *, one_column: bool = False) -> Source:
    """`wanted` holds the keys of headers to look for. With `one_column`, plain lines of text are a table too."""
    check_size(len(raw))
    if raw.startswith((ZIP, OLE)):
        return open_workbook(raw, wanted)
    text = decode(raw).replace("\0", "")  # Fixed-width exports pad with NUL, which PostgreSQL cannot store.
    if BLANK.fullmatch(text):
        return Source(lambda: iter([]))
    start = text[:2000]
    if DOCUMENT.match(start):
        raise InputError("The file is a document or a web page, not a table. Save the rows as CSV, TSV, xlsx or JSONL.")
    if JSON.match(start) or (name.lower().endswith((".json", ".jsonl")) and start.lstrip().startswith(("[", "{"))):
        return open_json(text)
    return open_delimited(text, wanted, one_column=one_column)
