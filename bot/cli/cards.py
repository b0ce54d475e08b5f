"""Draws a card."""

import re
from collections.abc import Sequence

from rich.console import RenderableType
from rich.rule import Rule
from rich.text import Text

from bot.cli.screen import Screen, figures, grid, plain, visible
from core.diff import Span, changed_passages, diff
from core.search.card import Card, CardRow
from core.text import clip

LONG_PROMPT = 900  # Characters. Of a longer one, only the changed passages are shown.
LONGEST_ROW = 300
_LONG_LIST = re.compile(r"^((?:.+\n){7})(.+(?:\n.+){2,})", re.M)
_STYLES = {"added": "bold green", "removed": "strike red", "gap": "dim"}
_MARKS = {"added": ("{+", "+}"), "removed": ("[-", "-]")}  # As in git's word diff.


def titled(title: str, body: Text) -> list[RenderableType]:
    return [Rule(plain(title, "bold"), align="left", style="dim"), body]


def draw(screen: Screen, card: Card) -> None:
    screen.show(Rule(plain(card.title, "bold cyan"), align="left", characters="═", style="cyan"))
    screen.console.print(figures(card.figures()))
    screen.show(card.summary(), *(plain(caution, "dim") for caution in card.cautions()))
    spans = diff(card.a.text, card.b.text)
    key = "added in green, removed in red" if screen.has_colour else "{+added+}, [-removed-]"
    if len(card.a.text) > LONG_PROMPT:
        screen.show(*titled(f"What B changes in A: {key}", marked(screen, changed_passages(spans))))
    else:
        screen.show(*titled("A", plain(abridged(card.a.text))))
        screen.show(*titled(f"B: {key}", marked(screen, spans)))
    notes = [("Why B was written", card.why), ("Your notes", card.heeded)]
    for title, text in notes:
        if text:
            screen.show(Text.assemble(plain(f"{title}: ", "bold"), plain(text)))
    draw_rows(screen, card.rows)


def draw_whole(screen: Screen, card: Card) -> None:
    screen.show(*titled("A", plain(card.a.text)))
    screen.show(*titled("B", plain(card.b.text)))


def marked(screen: Screen, spans: Sequence[Span]) -> Text:
    text = Text()
    for kind, words in spans:
        opening, closing = ("", "") if screen.has_colour else _MARKS.get(kind, ("", ""))
        shown = words if kind == "removed" else abridged(words)  # Whoever votes must see all that would go.
        before, body, after = shown.partition(shown.strip()) if shown.strip() else (shown, "", "")
        text.append(visible(before))
        text.append(visible(body and opening + body + closing), _STYLES.get(kind))
        text.append(visible(after) or " " * (kind == "removed"))
    return text


def abridged(text: str) -> str:
    """Cuts each long list, such as one of examples, to its first lines."""
    return _LONG_LIST.sub(lambda found: f"{found[1]}[and {len(found[2].splitlines()):,} more lines]", text)


def draw_rows(screen: Screen, rows: Sequence[CardRow]) -> None:
    for row in rows:
        heading = plain(f"“{clip(' '.join(row.text.split()), LONGEST_ROW)}”")
        if row.label:
            heading.append_text(plain(f"  label: {row.label}", "bold"))
        answers = zip("AB", row.answers, row.explanations, strict=True)
        lines = [Text.assemble(_answer(side, answer, row.label), plain(f"  {why}")) for side, answer, why in answers]
        screen.show(heading, grid(([line] for line in lines), "", indent=2))


def _answer(side: str, answer: str | None, label: str) -> Text:
    mark, style = ("", "bold") if not label else (" ✓", "green") if answer == label else (" ✗", "red")
    return plain(f"{side}: {answer or '(no label)'}{mark}", style)
