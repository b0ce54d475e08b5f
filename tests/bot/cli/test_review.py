import csv
import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from tests.conftest import EXAMPLES
from tests.provider import completion


@pytest.fixture
def editor(monkeypatch):
    """Makes EDITOR a program that evaluates an expression of the file's `text`."""

    def use(expression):
        code = f"import sys, pathlib; p = pathlib.Path(sys.argv[1]); text = p.read_text(); p.write_text({expression})"
        monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-c", code]))

    return use


def sent_to_optimizer(provider):
    return "\n".join(request["messages"][-1]["content"] for request in provider.requests("optimizer"))


@pytest.mark.parametrize("key, choice, winner", [("a", "a", "a"), ("B", "b", "b"), ("n", "neither", "a")])
def test_a_key_decides_the_card(optimize, jury, key, choice, winner):
    ran = optimize("--json", piped=f"z\n{key} it reads well\n", calls=200)
    run = jury.runs.get(ran.json["run"])
    poll = run.cards[0]
    assert [(vote.choice, vote.reason) for vote in poll.votes] == [(choice, "it reads well")]
    assert jury.runs.search(run.id).champion_id == getattr(poll.card, winner).node
    assert poll.card.summary() in ran.said and poll.card.rows[0].explanations[1] in ran.said
    assert "none of the keys" in ran.said


def test_at_the_end_of_input_cards_fall_to_the_promotion_rule(optimize, jury):
    ran = optimize("--json", calls=250)
    run = jury.runs.get(ran.json["run"])
    assert run.state == "finished" and run.cards and not any(poll.votes for poll in run.cards)
    assert run.result.node == [0, *(poll.card.b.node for poll in run.cards if poll.promotes)][-1]
    assert "so the scores decided" in ran.said


def test_reasons_guidance_locks_and_edits_steer_the_next_round(optimize, provider, jury, editor):
    editor("text + ' Gift cards are billing.\\n'")
    keys = "g Name no brands\nl\nWhich team?\nl not in either\ne a\na too long for us\nq\n"
    ran = optimize("--json", piped=keys, calls=600)
    run = jury.runs.get(ran.json["run"])
    assert "Name no brands" in sent_to_optimizer(provider) and "too long for us" in sent_to_optimizer(provider)
    assert jury.runs.search(run.id).taste.locks == ["Which team?"]
    assert "Neither prompt has that passage" in ran.said
    assert "Which team? Gift cards are billing." in run.cards[1].card.b.text


def test_a_refused_edit_is_kept_to_be_mended(optimize, jury, editor):
    editor("text.replace('{{x}}', 'mended') if '{{x}}' in text else text + ' My rule, {{x}}.'")
    ran = optimize("--json", piped="e a\ne a\nq\n")
    assert "no column fills {{x}}" in ran.said
    assert jury.runs.search(ran.json["run"]).tree.nodes[-1].prompt.owned == "Which team? My rule, mended."


def test_trying_a_text_more_examples_and_a_broken_editor_leave_the_card_open(optimize, provider, jury, monkeypatch):
    monkeypatch.setenv("EDITOR", "no-such-editor")
    text = list(provider.truth)[-1]
    ran = optimize("--json", piped=f"t {text}\nm\nw\ne b\nq\n")
    card = jury.runs.get(ran.json["run"]).open_card.card
    assert sum(request["messages"][-1]["content"] == text for request in provider.requests("task")) == 2
    assert f"“{text}” A: " in ran.said and card.more_rows[0].text in ran.said
    assert " ".join(card.b.text.split()) in ran.said
    assert "no-such-editor, failed" in ran.said


def test_the_label_check_keeps_corrects_and_removes(promptjury, jury):
    command = ("optimize", EXAMPLES / "tickets.csv", "--prompt", "Which team?", "--max-calls", 400, "--json")
    ran = promptjury(*command, piped="c\nk\nnonsense\nc\nr\nq\nf\n")
    _, corrected, removed, *_ = jury.runs.get(ran.json["run"]).asks[0].outcome.doubts
    with Path(ran.json["files"]["corrections.csv"]).open(encoding="utf-8-sig", newline="") as file:
        written = {(line["text"], line["action"], line["corrected_label"]) for line in csv.DictReader(file)}
    assert written == {(corrected.text, "corrected", corrected.suggestion), (removed.text, "removed", "")}
    assert "The labels are: account" in ran.said


def test_quitting_keeps_the_card_and_cancelling_ends_the_run(optimize, promptjury, provider):
    left = optimize("--json", piped="q\n")
    assert (left.status, left.json["state"]) == (0, "waiting")
    bought = len(provider.answered)
    assert promptjury("resume", "--json", piped="x\n").json["state"] == "cancelled"
    assert "was cancelled" in promptjury("resume", left.json["run"]).err
    assert len(provider.answered) == bought


def test_a_keyboard_is_offered_another_round_and_its_lines_of_guidance_are_no_keys(optimize, jury):
    ran = optimize(typed="y\ng\nBe brief.\na good prompt is short\n\nf\ny\nb\nn\n", calls=700)
    (run,) = jury.runs.newest()
    assert run.asks[0].details.text == "Be brief.\na good prompt is short"
    assert (run.state, run.tests, ran.said.count("Another round?")) == ("finished", 2, 2)
    votes = Path(f"promptjury-{run.id}", "votes.jsonl").read_text().splitlines()
    assert [(vote["round"], vote["choice"]) for vote in map(json.loads, votes)] == [(run.cards[1].round, "b")]


def test_control_characters_and_markup_are_shown_as_text(promptjury, provider, table):
    hostile = "[/red][bold]:smile:\x1b]0;x\x07\x9b\u202e"
    provider.truth = {f"{hostile} {text}": label for text, label in provider.truth.items()}
    provider.fault = lambda asked: completion(asked, hostile) if "why is" in str(asked) else None
    name = table("[red]\x1b.csv")
    ran = promptjury(
        "optimize", name, "--prompt", f"Which? {hostile}", "--max-calls", 400, piped=f"g {hostile}\nw\nf\n"
    )
    shown = r"[/red][bold]:smile:\x1b]0;x\x07\x9b\u202e"
    assert ran.status == 0 and all(f"{before}{shown}" in ran.said for before in ("Which? ", "“", "✓ ", "prompts: "))
    for said in (ran.said, promptjury("list").said, promptjury("inspect", name, "--label", hostile).said):
        assert "[" in said and not set(said) & set("\x1b\x07\x9b\u202e")


def test_an_explanation_that_only_repeats_the_label_is_left_out(optimize, jury, provider):
    def repeat_the_label(request):
        if asked := re.search(r"why is (.+) its label", request.get("messages", [{}])[-1].get("content", "")):
            return completion(request, f"{asked[1].title()}.")
        return None

    provider.fault = repeat_the_label
    card = jury.runs.get(optimize("--json", piped="a\n", calls=200).json["run"]).cards[0].card
    assert {row.explanations for row in card.rows} == {("", "")}
