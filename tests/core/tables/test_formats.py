import csv
import io
import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import InputError
from core.tables import LeftOut, decode, read_table, read_unlabelled

quick = settings(derandomize=True, database=None, deadline=None, max_examples=100)
PIECES = ["late", "naïve", "坏了", "مرحبا", "😀", " ", ",", ";", "|", "\t", '"', "'", "\\", "\n", "{x}", "\u2028", "="]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
label_sets = st.sampled_from([["yes", "no"], ["0", "1", "2"], ["好评", "差评"], ["NA", "None"], ["a, b", 'c "d" e']])


@st.composite
def tables(draw):
    labels = draw(label_sets)
    bodies = draw(st.lists(texts, min_size=8, max_size=14))
    return [(f"{body}we wrote to you {n} times".strip(), labels[n % len(labels)]) for n, body in enumerate(bodies)]


def pairs(raw, name):
    table = read_table(raw, name)
    assert table.left_out == []
    return [(row.text, row.label) for row in table.rows]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(raw := io.BytesIO())
    return raw.getvalue()


@quick
@given(
    rows=tables(),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    top=st.sampled_from(["none", "header", "title", "sep"]),
    order=st.sampled_from([(1, 2), (2, 1), (0, 1, 2), (0, 2, 1)]),
)
def test_any_dialect_reads_back(rows, separator, quoting, newline, encoding, top, order):
    text = io.StringIO()
    text.write({"title": "Support tickets\n\n", "sep": f"sep={separator}\n"}.get(top, ""))
    lines = [("", "text", "label")] * (top != "none") + [(n, *row) for n, row in enumerate(rows)]
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n")
    writer.writerows([line[at] for at in order] for line in lines)
    assert pairs(text.getvalue().replace("\n", newline).encode(encoding), "rows.txt") == rows


@quick
@given(rows=tables(), escaped=st.booleans(), array=st.booleans(), listed=st.booleans())
def test_any_json_reads_back(rows, escaped, array, listed):
    items = [{"meta": {"id": n}, "text": t, "label": [label] if listed else label} for n, (t, label) in enumerate(rows)]
    lines = "\n".join(json.dumps(item, ensure_ascii=escaped) for item in items)
    assert pairs((json.dumps(items, indent=2) if array else lines).encode(), "rows") == rows


@quick
@given(
    st.lists(st.sampled_from([*PIECES, "\n", "\n", "\r", "\0", "text", "label", "1", "[", '{"a":', "}"]), max_size=40)
)
def test_any_text_is_read_or_refused_clearly(pieces):
    raw = "".join(pieces).encode()
    for read in (lambda: read_table(raw, "x"), lambda: read_unlabelled(raw, "x", expected=["text"])):
        try:
            table = read()
        except InputError as error:
            assert str(error).endswith(".")
        else:
            assert all(len(row.cells) == len(table.columns) for row in table.rows)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Très déçu, la commande n’est jamais arrivée et ça m’a coûté 20 €."),
        ("cp1250", "Przesyłka nie dotarła, proszę o zwrot pieniędzy za zamówienie."),
        ("cp1251", "Посылка так и не пришла, верните деньги за заказ."),
        ("shift_jis", "荷物がまだ届いていません。返金をお願いします。"),
        ("gb18030", "快递一直没有送到，请尽快给我退款。"),
        ("utf-16-le", "The parcel never came, so please refund me."),
    ],
)
def test_legacy_encodings_are_decoded(encoding, text):
    assert decode((text * 3).encode(encoding)) == text * 3


def test_backslash_escapes_of_a_database_export():
    raw = b'"text","label"\n"it said \\"no\\", twice","a"\n"fine by me","b"\n"one more","b"\n'
    assert pairs(raw, "dump.csv")[0] == ('it said "no", twice', "a")


def test_bad_json_line_is_listed_and_keys_may_come_late():
    raw = b'{"text":"one \\ud83d"}\n\n{"text": "cut\n{"text":"two\\u0000","label":1.0}\n{"label":true,"text":"three"}'
    table = read_table(raw, "rows.jsonl")
    assert [(row.number, row.text, row.label) for row in table.rows] == [(4, "two", "1"), (5, "three", "true")]
    assert table.left_out == [LeftOut(1, "no label"), LeftOut(3, "not a valid JSON object")]


def test_label_studio_json_gives_each_annotator_a_vote():
    def task(text, *choices):
        results = [{"result": [{"from_name": "mood", "value": {"choices": [choice]}}]} for choice in choices]
        return {"id": 1, "data": {"text": text}, "annotations": results}

    table = read_table(
        json.dumps([task("so good", "down", "up", "up"), task("so bad", "down"), task("new")]).encode(), ""
    )
    assert [(row.text, row.label) for row in table.rows] == [("so good", "up"), ("so bad", "down")]
    assert table.left_out == [LeftOut(3, "no label")]


def test_workbook_rows_keep_their_numbers_and_other_sheets_are_named():
    data = [[], [None, "Tickets"], [None, "text", "label"], *([None, f"message no {n}", n % 2] for n in range(30))]
    raw = workbook(legend=[["label", "meaning"], [0, "bad"], [1, "good"]], data=data, log=[["opened"]] * 50)
    table = read_table(raw, "misnamed.csv")
    assert (table.rows[0].number, table.label_counts) == (4, {"0": 15, "1": 15})
    assert table.note.startswith("Read the sheet “data”, and not “legend”, “log”.")
