import pytest

from core.errors import InputError
from core.tables import ColumnsUnclear, read_unlabelled


def inputs(text, expected=("text",), **choice):
    return [row.inputs for row in read_unlabelled(text.encode(), "new.csv", expected=expected, **choice).rows]


@pytest.mark.parametrize("header", ["", "text\n", "Message\n"])
@pytest.mark.parametrize(
    "lines",
    [
        ["where is my parcel"],
        ["parcel", "invoice", "parcel"],
        ["Hello, where is it", "Hi, it broke", "Well, thanks"],
        ["it cost 1,000 euros", "no comma here", '"Never" again', "a; b"],
    ],
)
def test_one_column_with_or_without_a_header(header, lines):
    assert inputs(header + "\n".join(lines)) == [(line,) for line in lines]


def test_quoted_one_column_export():
    assert inputs('"Hi, it broke"\n"two\nlines"\nplain\n') == [("Hi, it broke",), ("two\nlines",), ("plain",)]


def test_every_row_is_kept_in_order():
    raw = b"id,Text,day\n1,same,Mon\n\n2,same,Mon\n3,,Tue\n4,late, again,Wed\n5,short\n"
    sheet = read_unlabelled(raw, "new.csv", expected=["text"])
    assert (sheet.columns, sheet.input_columns) == (("id", "Text", "day"), ("Text",))
    assert [(row.number, row.text, row.label, row.cells[2]) for row in sheet.rows] == [
        (2, "same", "", "Mon"),
        (4, "same", "", "Mon"),
        (5, "", "", "Tue"),
        (6, "late, again", "", "Wed"),
        (7, "short", "", ""),
    ]


def test_columns_are_matched_by_name_and_else_by_content():
    rows = "1,it will not start at all,the app is broken\n2,charged me twice this week,my bill is wrong\n"
    first = ("it will not start at all", "the app is broken")
    assert inputs(f"id,body,title\n{rows}", ["title", "body"])[0] == first[::-1]
    assert inputs(f"id,details,title\n{rows}", ["title", "body"])[0] == first[::-1]
    assert inputs(rows, [0, 1])[0] == first
    assert inputs(f"id,body,title\n{rows}", inputs=["TITLE"])[0] == first[1:]
    with pytest.raises(ColumnsUnclear, match="“body”, “title”"):
        inputs(f"id,body,title\n{rows}")


def test_too_few_columns_are_refused():
    with pytest.raises(InputError, match="“premise”, “hypothesis”"):
        inputs("premise\nthe cat sat down\n", ["premise", "hypothesis"])
