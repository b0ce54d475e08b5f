import io
import json
import zipfile

import openpyxl
import pytest

from core.errors import InputError
from core.tables import MAX_BYTES, MAX_LABELS, MAX_ROWS, check_size, read_table


def table(labels):
    return b"text\tlabel\n" + "".join(f"message number {n}\t{label}\n" for n, label in enumerate(labels)).encode()


def archive(name, content):
    with zipfile.ZipFile(raw := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr(name, content)
    return raw.getvalue()


def workbook(**cells):
    book = openpyxl.Workbook()
    for place, value in cells.items():
        book.active[place] = value
    book.save(raw := io.BytesIO())
    return raw.getvalue()


def bomb(*, declared=None):
    raw = archive("xl/workbook.xml", bytes(MAX_BYTES + 1))
    return raw.replace((MAX_BYTES + 1).to_bytes(4, "little"), declared.to_bytes(4, "little")) if declared else raw


CASES = {
    "empty": (lambda: b"", "is empty"),
    "blank": (lambda: b"\xef\xbb\xbf\n,,\n  \n,,\n", "is empty"),
    "empty workbook": (workbook, "is empty"),
    "header only": (lambda: b"text,label\n", "header but no rows"),
    "one label": (lambda: table(["spam", "Spam "] * 5), "only one label in “label”"),
    "one label, no header": (lambda: b"good day to you,a\nand to you too,a\n", "only one label in column 1"),
    "labels not filled in": (lambda: table([""] * 5), "No row can be used.*no label"),
    "no label repeats": (lambda: table(range(50)), "different value"),
    "only ties": (lambda: b"text,label\nsame,a\nsame,b\n", "Fewer than two labels"),
    "one column": (lambda: b"just some words\non a few lines\n", "only one column"),
    "no label column": (lambda: b"id,text\n" + b"".join(b"%d,text no %d\n" % (n, n) for n in range(9)), "like labels"),
    "label lists": (lambda: table(["['a', 'b']", "['a']", "['b']"] * 3), "multi-label annotations, as in row 2"),
    "joined labels": (lambda: table(["a", "b", "a#b"] * 3), "multi-label annotations, as in row 4"),
    "choices": (lambda: table(["a", "b", '{"choices":["a","b"]}'] * 3), "multi-label"),
    "spans": (lambda: table(f'[{{"start":{n},"end":20,"labels":["PER"]}}]' for n in range(9)), "span annotations"),
    "spans under any name": (
        lambda: "\n".join(json.dumps({"text": f"Bo has {n} cats", "ents": [[0, n, "PER"]]}) for n in range(9)).encode(),
        "span annotations",
    ),
    "picture": (lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
    "web page": (lambda: b"<!DOCTYPE html>\n<p>Sign in, please</p>", "not a table"),
    "document": (lambda: archive("word/document.xml", "<w/>"), "not a table"),
    "cut JSON": (lambda: b'[{"text": "a", "label": "b"}, {"te', "Item 2"),
    "JSON settings": (lambda: b'{\n"debug": true\n}', "no table"),
    "cut workbook": (lambda: workbook(A1="text")[:-200], "damaged"),
    "password": (lambda: b"\xd0\xcf\x11\xe0" + bytes(1148) + "EncryptedPackage".encode("utf-16-le"), "password"),
    "too large": (lambda: bytes(MAX_BYTES + 1), "limit is 50 MB"),
    "too large unpacked": (bomb, "once unpacked"),
    "archive that hides its size": (lambda: bomb(declared=100), "once unpacked"),
    "cell in the far corner": (lambda: workbook(A1="text", XFD1048576="oops"), "stray cells"),
    "too many columns": (lambda: b"ab," * 3000, "2,000 columns"),
    "endless line": (lambda: b"ab," * 2_000_000, "2,000 columns"),
    "too many rows": (lambda: b"text,label\n" + b"a,b\n" * (MAX_ROWS + 1), "more than 500,000 rows"),
    "too many labels": (lambda: table([*range(MAX_LABELS + 1)] * 2), "over 500 labels"),
}


@pytest.mark.parametrize("case", CASES)
def test_refusal_names_the_cause(case):
    make, message = CASES[case]
    with pytest.raises(InputError, match=message):
        read_table(make(), "upload")


def test_the_limits_themselves_are_allowed():
    check_size(MAX_BYTES)
    assert len(read_table(table([*range(MAX_LABELS)] * 2), "rows.tsv").label_counts) == MAX_LABELS
