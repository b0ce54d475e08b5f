"""Bytes into text."""

import chardet

from core.errors import InputError


def decode(raw: bytes) -> str:
    encoding = chardet.detect(raw, max_bytes=len(raw) or 1, prefer_superset=True)["encoding"]
    if encoding is None:
        raise InputError("The file is not text. Save a table as CSV, TSV, xlsx or JSONL, and a prompt as plain text.")
    return raw.decode(encoding, errors="replace")
