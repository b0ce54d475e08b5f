import pytest

from core.tables import LeftOut, read_table

GOOD = "".join(f"message number {n} is here,{['yes', 'no'][n % 2]}\n" for n in range(12))


def read(text):
    return read_table(text.encode(), "rows.csv")


def labelled(*labels):
    return read("text\tlabel\n" + "".join(f"message number {n}\t{label}\n" for n, label in enumerate(labels)))


@pytest.mark.parametrize(
    ("labels", "counts"),
    [
        (["Spam", " spam ", "Spam", "ＳＰＡＭ", "spam.", "ham"], {"Spam": 5, "ham": 1}),
        (["1", "1.0", "1,0", "0.00", "1.5", "10"], {"1": 3, "0": 1, "1.5": 1, "10": 1}),
        (["Tarafsız", "TARAFSIZ", "café", "cafe\u0301", "cafe"], {"Tarafsız": 2, "café": 2, "cafe": 1}),
        (["NA", "EU", "None", "null", "NA"], {"NA": 2, "EU": 1, "None": 1, "null": 1}),
        (["0", "1", "NaN", "NA"], {"0": 1, "1": 1}),
        (["a", "b"] * 6 + ["NA", "NULL", "\\N", "#N/A"], {"a": 6, "b": 6}),
        (["['a']", '{"choices":["a"]}', "[]", "b"], {"a": 2, "b": 1}),
        (["C", "C#", "C++", "food, drink"], {"C": 1, "C#": 1, "C++": 1, "food, drink": 1}),
    ],
)
def test_labels_are_counted_by_meaning(labels, counts):
    table = labelled(*labels)
    assert table.label_counts == counts
    assert table.usable_rows + len(table.left_out) == len(labels)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("nobody labelled this,", "no label"),
        ("nobody labelled this", "no label"),
        (" ,yes", "no input"),
        ("hello, world,yes", "3 cells where the table has 2"),
        ("text,label", "repeats the header"),
        ("torn between two,yes|no", "more than one label"),
        ("Total,24", "totals"),
        pytest.param("x" * 200_000 + ",yes", "longer than 32,000 characters", id="long"),
    ],
)
def test_bad_row_is_listed_with_its_number(line, reason):
    table = read(f'text,label\n"two\nlines",no\n\n{line}\n{GOOD}')
    assert [row.number for row in table.left_out] == [4]
    assert reason in table.left_out[0].reason
    assert table.usable_rows == 13


def test_text_that_spills_into_the_label_column_makes_no_label():
    table = read("text,label,\nhello, world,yes\nnoted,no,check this\n" + GOOD.replace("\n", ",\n") * 2)
    assert table.label_counts == {"no": 13, "yes": 12}
    assert [row.number for row in table.left_out] == [2]


@pytest.mark.parametrize(
    "texts",
    [
        ['"never closed', "plain", "plain too"],
        ['"opens here', "in between", 'closes at 5"'],
        ['"Great" he said', 'a 5" screen', '"twice" and "twice"'],
    ],
)
def test_stray_quotes_swallow_no_rows(texts):
    table = read("text,label\n" + "".join(f"{text},yes\n" for text in texts) + GOOD)
    assert [row.text for row in table.rows[:3]] == texts
    assert (table.usable_rows, table.rows[-1].number) == (15, 16)


def test_text_with_commas_and_line_breaks_stays_one_row():
    assert read(f'text,label\n"Hi,\nit broke, again\nBo",yes\n{GOOD}').rows[0].text == "Hi,\nit broke, again\nBo"


def test_annotators_are_merged_by_majority_and_ties_are_listed():
    table = read("text,label\nlate again,no\nLate  again,yes\nlate again,yes\nsplit,yes\nsplit,no\nfine,no\n")
    assert [(row.number, row.label) for row in table.rows] == [(3, "yes"), (7, "no")]
    assert [row.number for row in table.left_out] == [5, 6]
    assert (table.usable_rows, table.label_counts) == (6, {"no": 3, "yes": 3})


@pytest.mark.parametrize("header", ["text,label", "viesti,luokka"])
@pytest.mark.parametrize("above", ["Tickets in March\n\n", "Tickets, March\n,\n", "Exported,2026-03-01\nBy,Ann\n\n"])
def test_titles_above_the_header_are_not_rows(above, header):
    table = read(f"{above}{header}\n{GOOD}")
    assert (table.columns, table.usable_rows) == (tuple(header.split(",")), 12)
    assert table.rows[0].number == above.count("\n") + 2


def test_row_above_the_header_is_listed():
    assert read(f"By,Ann\ntext,label\n{GOOD}").left_out == [LeftOut(1, "above the header")]


def test_first_row_with_a_rare_label_is_no_header():
    assert read(f"where has my parcel got to,maybe\n{GOOD}").usable_rows == 13


def test_cells_line_up_with_columns():
    table = read(",text,text,label,note\n1,first one,a,yes\n2,second one,b,no,why,,\n")
    assert table.columns == (0, "text", 2, "label", "note")
    assert [row.cells for row in table.rows] == [
        ("1", "first one", "a", "yes", ""),
        ("2", "second one", "b", "no", "why"),
    ]


def test_row_numbers_without_a_header_cell_do_not_shift_the_names():
    table = read('"text"\t"label"\n"1"\t"so good"\t"yes"\n"2"\t"so bad"\t"no"\n"3"\t"so so"\t"no"\n')
    assert (table.columns, table.rows[0].text) == ((0, "text", "label"), "so good")
