import unicodedata

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.cli.cards import abridged, marked
from bot.cli.screen import Screen, visible
from core.diff import Span

LIST = "\n".join(f"line {number}" for number in range(30))


@settings(max_examples=200, derandomize=True, database=None)
@given(st.text(st.characters(max_codepoint=0x100) | st.characters(categories=["Cs"])))
def test_visible_text_holds_no_control_character(text):
    assert {char for char in visible(text) if unicodedata.category(char) in ("Cc", "Cs")} <= {"\t", "\n"}


def test_a_long_list_is_cut_and_what_follows_it_stays():
    assert abridged(f"{LIST}\n\nThe end.").endswith("line 6\n[and 23 more lines]\n\nThe end.")


def test_without_colour_changes_are_marked_and_removed_text_is_never_cut(promptjury):
    spans = [Span("same", "Keep "), Span("removed", f"{LIST} "), Span("added", "new\n")]
    assert marked(Screen(), spans).plain == f"Keep [-{LIST}-] {{+new+}}\n"
