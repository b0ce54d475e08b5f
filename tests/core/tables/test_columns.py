import csv
import io
import json

import pytest

from core.errors import InputError
from core.tables import ColumnsUnclear, read_table

THINGS = ["parcel", "invoice", "card", "refund", "password", "order", "account", "voucher"]
KINDS = {
    "prose": lambda n: f"My {THINGS[n % 8]} has been stuck for {n + 2} days now, and nobody answers my messages.",
    "short": lambda n: f"Trouble with {THINGS[n % 8]} number {n}",
    "word": lambda n: THINGS[n % 8] + "abcdefghij"[n // 8],
    "chinese": lambda n: f"第{n}次点这家外卖，送得太慢了",
    "label": lambda n: ["billing", "shipping", "login"][n % 3],
    "code": lambda n: n % 3,
    "other": lambda n: ["low", "high"][n % 2],
    "flag": lambda n: n % 2,
    "stars": lambda n: n % 5 + 1,
    "many": lambda n: f"intent_{THINGS[n % 8]}_{'abcde'[n % 5]}",
    "index": lambda n: n,
    "key": lambda n: f"T-{1000 + n}",
    "mail": lambda n: f"user{n}@example.com",
    "person": lambda n: f"{THINGS[n % 8].title()} {'ABCDEFGHIJ'[n // 8]}son",
    "who": lambda n: ["ann", "bo", "cy", "di"][n % 4],
    "date": lambda n: f"2026-03-{n % 7 + 1:02}",
    "same": lambda n: "web",
    "empty": lambda n: "",
}


def make(spec):
    """`name:kind` for each column. With no names, the file has no header."""
    names, kinds = zip(*(column.rpartition(":")[::2] for column in spec.split()), strict=True)
    text = io.StringIO()
    csv.writer(text).writerows([names] * any(names) + [[KINDS[kind](n) for kind in kinds] for n in range(80)])
    return text.getvalue().encode()


@pytest.mark.parametrize(
    ("spec", "inputs", "label"),
    [
        ("label:label text:prose", ["text"], "label"),
        ("id:index title:short body:prose label:label", ["title", "body"], "label"),
        ("ticket_id:key created:date customer:person mail:mail message:prose queue:label", ["message"], "queue"),
        ("text:prose annotator:who rating:stars sentiment:label", ["text"], "sentiment"),
        ("review:prose stars:stars date:date", ["review"], "stars"),
        ("text:prose label:code label_text:label", ["text"], "label_text"),
        ("text:prose category_id:code category:label", ["text"], "category"),
        ("text:prose label:label predicted_label:other", ["text"], "label"),
        ("text:prose label:label notes:short", ["text"], "label"),
        ("text:prose clean_text:prose label:label", ["text"], "label"),
        ("id:index comment:prose toxic:flag", ["comment"], "toxic"),
        ("user_name:person comment_text:prose is_spam:flag", ["comment_text"], "is_spam"),
        ("subject:other text:prose label:label", ["text"], "label"),
        ("text:prose channel:same bucket:label", ["text"], "bucket"),
        ("text:prose label:label comments:empty", ["text"], "label"),
        ("url:mail label:label", ["url"], "label"),
        ("sana:word luokka:label", ["sana"], "luokka"),
        ("tunnus:key viesti:prose luokka:label tähdet:stars", ["viesti"], "luokka"),
        ("viesti:prose luokka:many", ["viesti"], "luokka"),
        ("编号:index 留言:chinese 结论:code", ["留言"], "结论"),
        (":index text:prose label:code", ["text"], "label"),
        ("0:prose 1:flag", ["0"], "1"),
        ("prose label", [0], 1),
        ("code short prose", [1, 2], 0),
        ("word many", [0], 1),
        ("index date label chinese", [3], 2),
        ("key person prose stars", [2], 3),
    ],
)
def test_columns_are_found(spec, inputs, label):
    table = read_table(make(spec), "rows.csv")
    assert (list(table.input_columns), table.label_column, table.usable_rows) == (inputs, label, 80)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("text:prose category:label priority:other", "label: “category”, “priority”"),
        ("prose label other", "label: column 1, column 2"),
        ("text:prose label_1:label label_2:other", "“label_1”, “label_2”"),
        ("eka:word toka:person label:label", "input: “eka”, “toka”"),
        ("text:empty eka:word label:label", "input: “text”, “eka”"),
    ],
)
def test_equally_likely_readings_are_asked_about(spec, message):
    with pytest.raises(ColumnsUnclear, match=message) as error:
        read_table(make(spec), "rows.csv")
    assert len(error.value.columns) == 3


def test_choice_by_header_or_position_overrules_the_guess():
    table = read_table(make("text:prose Title:short label:label b:other"), "rows.csv", inputs=[" title"], label="3")
    assert (table.input_columns, table.label_column) == (("Title",), "b")


@pytest.mark.parametrize(
    ("choice", "message"),
    [({"label": "mood"}, "no column “mood”.*“text”, “label”"), ({"inputs": ["text"], "label": "0"}, "an input too")],
)
def test_impossible_choice_is_refused(choice, message):
    with pytest.raises(InputError, match=message):
        read_table(make("text:prose label:label"), "rows.csv", **choice)


@pytest.mark.parametrize(
    ("spec", "placeholders", "inputs", "label"),
    [
        ("Part-B:short part_a:prose body:prose label:label", ["PartA", "part b"], ["part_a", "Part-B"], "label"),
        ("text:prose priority:other category:label", ["text", "priority"], ["text", "priority"], "category"),
        ("text:prose category:label", ["text", "category"], ["text"], "category"),
        ("tier:other text:prose label:label", ["tier", "mail"], ["tier", "text"], "label"),
        ("ticket:key text:prose label:label", ["ticket"], ["text"], "label"),
    ],
)
def test_placeholders_pick_the_inputs(spec, placeholders, inputs, label):
    table = read_table(make(spec), "rows.csv", placeholders=placeholders)
    assert (list(table.input_columns), table.label_column) == (inputs, label)


@pytest.mark.parametrize("spec", ["id:key label:label", "key label", "id:index label:code label_text:label"])
def test_neither_an_id_nor_a_repeat_of_the_label_is_an_input(spec):
    with pytest.raises(InputError, match="No column holds text"):
        read_table(make(spec), "rows.csv")


def test_file_sorted_by_label_is_judged_on_all_its_rows():
    rows = [{"viesti": f"viesti numero {n} on tässä", "kanava": "web", "luokka": "ab"[n // 3000]} for n in range(4000)]
    assert read_table("\n".join(map(json.dumps, rows)).encode(), "rows.jsonl").label_counts == {"a": 3000, "b": 1000}
