import pytest

from bot.standin import Refused
from bot.standin.blocks import accept_blocks, accept_view
from tests.bot.standin.kit import actions, button, choice, field, modal, option, plain, rich, section, span, table

DIVIDER = {"type": "divider"}


def test_blocks_at_their_limits_are_accepted_and_given_ids():
    blocks = accept_blocks([section("x" * 3000), actions(button("a", value="v" * 2000)), *[DIVIDER] * 48])
    assert len({block["block_id"] for block in blocks}) == 50


@pytest.mark.parametrize(
    ("blocks", "reason"),
    [
        ([DIVIDER] * 51, "51 items"),
        ([section("x" * 3001)], "3001 characters"),
        ([section("x" * 3000)] * 5, "msg_blocks_too_long"),
        ([section("")], "is empty"),
        ([rich(span(""))], "is empty"),
        ([table(["", "A"])], "is empty"),
        ([table(["a"]), table(["b"])], "one table"),
        ([{"type": "section"}], "text or fields"),
        ([{"type": "banner"}], "type banner"),
        ([{"type": "header", "text": {"type": "mrkdwn", "text": "a"}}], "type mrkdwn"),
        ([section("a", emoji=True)], "not a known field"),
        ([DIVIDER | {"block_id": "a"}] * 2, "block_id a"),
        ([actions(button("a"), button("a"))], "action_id a"),
        ([actions(choice("overflow", *"abcdef"))], "6 items"),
        ([actions(choice("static_select", "a", initial_option=option("b")))], "not among"),
        ([field("file", {"type": "file_input"})], "modals only"),
    ],
)
def test_refused_messages(blocks, reason):
    with pytest.raises(Refused, match=reason):
        accept_blocks(blocks)


@pytest.mark.parametrize(
    ("view", "reason"),
    [
        (modal(title=plain("x" * 25)), "25 characters"),
        (modal(private_metadata="x" * 3001), "3001 characters"),
        (modal(*[DIVIDER] * 101), "101 items"),
        (modal(*[section("x" * 3000)] * 90), "view_too_large"),
        (modal(table(["a"])), "type table"),
        (modal(field("a", {"type": "plain_text_input", "initial_value": "x" * 3001})), "3001 characters"),
        (modal(field("a", {"type": "plain_text_input", "initial_value": "xx", "max_length": 1})), "max_length"),
        ({"type": "modal", "title": plain("a"), "blocks": [field("a", {"type": "file_input"})]}, "needs submit"),
        ({"type": "home", "blocks": []}, "type home"),
    ],
)
def test_refused_modals(view, reason):
    with pytest.raises(Refused, match=reason):
        accept_view(view, "modal")
