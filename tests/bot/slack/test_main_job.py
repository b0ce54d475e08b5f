import csv
import io
import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from bot.slack import SCOPES
from bot.slack.blocks import MESSAGE_BYTES, size
from bot.standin import text_of
from tests.bot.slack.kit import FEW_TICKETS, PRODUCTION_SEED, SEED, inputs

ROOT = Path(__file__).parents[3]
MANIFEST = yaml.safe_load((ROOT / "manifest.yml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("listen", ["socket", "http"])
def test_from_the_command_through_two_cards_to_the_files(team, stopped, listen):
    app = stopped.start(listen)
    preview = text_of(team.preview())
    for fact in ("Input: text", "Label: label", "110 usable rows", "Left out: none", "Split:", "At most 5.00 USD"):
        assert fact in preview
    team.submit()
    root = team.until(lambda: [root for root in team.roots() if root["blocks"]])[0]

    first = team.card(root, 1)
    for part in ("validation rows", "A (champion)", SEED, "Why B was written", "label: ", "The writer's request is"):
        assert part in text_of(first)
    assert "Your vote for B is in. The team chose B." in team.vote(first, "b")
    team.shows(first, "B: <@U1>")
    team.vote(team.card(root, 2), "a")
    team.click(root, "finish")

    result, run = team.result(root), app.run(root)
    assert run.result.node == run.cards[0].card.b.node
    for part in ("95% interval", "test rows", "cost of 1,000 rows", "The run took"):
        assert part in text_of(result)
    [image] = [block for block in result["blocks"] if block["type"] == "image"]
    files = team.downloads(root)
    assert team.files[image["slack_file"]["id"]].data == files["chart.png"]
    assert json.loads(files["prompt.json"])["messages"] == run.result.messages
    assert run.result.messages[0]["content"] in files["prompt.txt"].decode()
    predictions = list(csv.DictReader(io.StringIO(files["predictions.csv"].decode("utf-8-sig"))))
    assert len(predictions) == len(run.result.test.final.answers)
    team.shows(root, "State: Finished")
    assert team.refusals == []


def test_a_long_production_prompt_comes_back_whole_and_its_cards_fit(team, app):
    assert len(PRODUCTION_SEED) > 10_000
    root = team.start(seed=None, seed_file=team.add_file("prompt.txt", PRODUCTION_SEED.encode("utf-16")))
    card = team.card(root, 1)
    assert size(card["blocks"]) < MESSAGE_BYTES + 500
    team.said(root, "round-1-B.txt")
    assert team.downloads(root)["round-1-A.txt"].decode() == PRODUCTION_SEED
    team.vote(card, "b")
    team.click(root, "finish")
    team.result(root)

    shipped = team.downloads(root)["prompt.txt"].decode()
    assert shipped != PRODUCTION_SEED
    assert shipped.count("{{ticket}}") == 1
    assert all(line in shipped for line in PRODUCTION_SEED.splitlines())
    assert app.run(root).result.test.final.answers.count(None) == 0
    assert team.refusals == []


def test_the_shortcut_starts_from_a_file_in_the_channel(team, app):
    team.shortcut("optimize_file", team.share_file(team.add_file("shared.csv", FEW_TICKETS)))
    team.dialog("Leave this empty to keep shared.csv")
    assert "110 usable rows" in text_of(team.fill(seed=SEED))


def test_a_seed_is_drafted_for_someone_who_has_none(team, app):
    preview = team.preview(seed=None)
    assert inputs(preview)["seed"]["initial_value"] == "Which kind of text is this?"
    team.submit(seed="Which team is this for?")
    run = app.run(team.root(preview["private_metadata"]))
    assert run.setup.task.seed.instruction == "Which team is this for?"


def test_the_manifest_asks_for_exactly_the_scopes_that_are_used(team, app):
    team.add_channel("G1", private=True)
    team.form(channel="G1")
    team.result(team.start(review="never", usd="0.03"))
    assert team.used_scopes == set(SCOPES) == set(MANIFEST["oauth_config"]["scopes"]["bot"])


def test_the_manifest_passes_slacks_schema():
    schema = ROOT.parent / "shared/data/slack/manifest.schema.json"
    if not schema.exists():
        pytest.skip("Slack's schema is in ../shared")
    rules = json.loads(schema.read_bytes())
    jsonschema.validate(MANIFEST, rules)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(MANIFEST | {"display_information": {}}, rules)
