import pytest

from bot.standin import text_of
from tests.bot.slack.kit import FEW_TICKETS, SEED, TICKETS, inputs

ROWS = [f"Text number {n} is about this and that,Another text on matter {n} here,{n % 2}" for n in range(60)]


def test_a_place_where_no_run_can_start_says_what_to_do(team, stopped):
    team.add_channel("C2", bot=False)
    team.add_channel("G2", private=True, bot=False)
    team.add_channel("C3")
    stopped.start(channels=["C1", "C2", "G2", "D1"])
    for channel in ("C2", "G2"):
        team.form(channel=channel)
        team.dialog("Type /invite @Prompt Jury")
    assert "A run needs a channel" in team.ask("", channel="D1")
    assert "limited Prompt Jury to certain channels" in team.ask("", channel="C3")


def test_a_refused_file_names_the_cause_and_keeps_what_was_typed(team, app):
    refused = {
        "login page": team.add_file("t.csv", FEW_TICKETS, login_page=True),
        "lives outside Slack": team.add_file("t.csv", FEW_TICKETS, external=True),
        "Save a table as CSV": team.add_file("t.pdf", b"%PDF-1.7\n\x00\x01\x02\xff" * 50),
        "empty": team.add_file("t.csv", b""),
        "one label": team.add_file("t.csv", b"text,label\n" + b"".join(b"text %d,a\n" % n for n in range(40))),
        "too large": team.add_file("t.csv", bytes(51 * 2**20)),
    }
    team.form()
    typed = {"seed": SEED, "reviewers": ["U2", "U3"], "review": "when-close", "usd": "2.5", "model": "1"}
    for cause, file in refused.items():
        view = team.fill(file=file, **typed)
        typed = {}
        assert cause in text_of(view).splitlines()[1]
        kept = inputs(view)
        assert (kept["seed"]["initial_value"], kept["usd"]["initial_value"]) == (SEED, "2.50")
        assert kept["reviewers"]["initial_users"] == ["U2", "U3"]
        assert [kept[name]["initial_option"]["value"] for name in ("review", "model")] == ["when-close", "1"]
    assert "task-2 labels the rows" in text_of(team.fill(file=team.add_file("t.csv", FEW_TICKETS)))


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"usd": "0.01", "data": TICKETS, "seed": "Rules. " * 400}, "needs at least"),
        ({"reviewers": ["U77"]}, "not in this channel"),
    ],
)
def test_a_run_that_cannot_work_is_refused_before_it_spends(team, app, provider, values, cause):
    assert cause in text_of(team.preview(**values))
    assert provider.answered == []


def test_two_prompts_at_once_are_refused(team, app):
    team.form()
    ack = team.submit(file=team.add_file("t.csv", FEW_TICKETS), seed=SEED, seed_file=team.add_file("p.txt", b"Other"))
    assert "Give one prompt" in ack.body["errors"]["seed"]


def test_the_columns_and_the_meaning_of_numbers_are_corrected_in_the_preview(team, app):
    view = team.preview(data="\n".join(["text,comment,label", *ROWS]).encode())
    assert "Input: text\n" in text_of(view)
    view = team.fill(inputs=["0", "1"], meanings="0 = calm\n1: angry\n")
    assert "Input: text, comment" in text_of(view)
    assert app.jury.runs.newest() == []
    team.submit()
    task = app.run(team.root(view["private_metadata"])).setup.task
    assert (task.columns, task.meanings) == (("text", "comment"), {"0": "calm", "1": "angry"})


def test_the_form_asks_where_two_columns_could_be_the_label(team, app):
    lines = [f"Text number {n} is about this and that,{'xy'[n % 2]},{'pqr'[n % 3]}" for n in range(60)]
    view = team.preview(data="\n".join(["text,first,second", *lines]).encode())
    assert "More than one column could be the label" in text_of(view)
    assert "not in this channel" in text_of(team.fill(label="2", reviewers=["U77"]))
    assert "Label: second" in text_of(team.fill(reviewers=[]))


def test_the_preview_leads_back_to_the_form(team, app):
    team.click(team.preview(), "change")
    assert inputs(team.dialog("Leave this empty to keep"))["seed"]["initial_value"] == SEED
    assert "At most 1.00 USD" in text_of(team.fill(usd="1"))


def test_a_run_that_cannot_be_shown_does_not_start_and_its_form_is_kept(team, app, provider):
    team.preview()
    team.channels["C1"].bot = False
    message = team.told("U1", team.submit)
    assert "/invite" in text_of(message)
    assert (app.jury.runs.newest(), provider.answered) == ([], [])
    team.channels["C1"].bot = True
    assert inputs(team.open(message, "reopen"))["seed"]["initial_value"] == SEED


def test_words_after_the_command_become_the_seed(team, app):
    assert inputs(team.form(text="Is this R&amp;D?"))["seed"]["initial_value"] == "Is this R&D?"
    assert "Give it as a text file" in text_of(team.form(text="Too long. " * 400))
