"""Block Kit's pieces. Any text is safe in them: none is read as markup, a mention or a link."""

import json
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

from core.text import clip

Block = dict[str, Any]
MESSAGE_BYTES = 9500  # Slack's limit is undocumented, and has been met near 11,000.
MOST_MENTIONS = 25
ROOMS = (1200, 600, 300, 120, 40)


def plain(text: str, limit: int) -> Block:
    return {"type": "plain_text", "text": clip(text, limit) if text.strip() else "(empty)", "emoji": False}


def span(text: str, **style: bool) -> Block:
    return {"type": "text", "text": text or " "} | ({"style": style} if style else {})


def bold(text: str) -> Block:
    return span(text, bold=True)


def mentions(users: Iterable[str]) -> list[Block]:
    return [part for user in islice(users, MOST_MENTIONS) for part in ({"type": "user", "user_id": user}, span(" "))]


def spans(kind: str, *parts: str | Block) -> Block:
    """A "section", "quote" or "preformatted" part of a rich text."""
    elements = [span(part) if isinstance(part, str) else part for part in parts if part]
    return {"type": f"rich_text_{kind}", "elements": elements or [span("")]}


def rich(*parts: Block) -> Block:
    return {"type": "rich_text", "elements": list(parts)}


def paragraph(*parts: str | Block) -> Block:
    return rich(spans("section", *parts))


def facts(pairs: Iterable[tuple[str, str]], limit: int = 600) -> Block:
    return rich(*(spans("section", bold(f"{name}: "), clip(value, limit)) for name, value in pairs))


def header(text: str) -> Block:
    return {"type": "header", "text": plain(text, 150)}


def note(text: str) -> Block:
    return {"type": "context", "elements": [plain(text, 1000)]}


def table(rows: Sequence[Sequence[str]]) -> Block:
    cells = [[{"type": "raw_text", "text": cell or " "} for cell in row] for row in rows]
    return {"type": "table", "rows": cells, "column_settings": [{"is_wrapped": True}] * len(rows[0])}


def button(text: str, action_id: str, *target: object, style: str = "", confirm: str = "") -> Block:
    made = {"type": "button", "text": plain(text, 75), "action_id": action_id, "value": ":".join(map(str, target))}
    if style:
        made["style"] = style
    if confirm:
        title, deny = plain("Are you sure?", 100), plain("Go back", 30)
        made["confirm"] = {"title": title, "text": plain(confirm, 300), "confirm": plain(text, 30), "deny": deny}
    return made


def actions(*buttons: Block) -> Block:
    return {"type": "actions", "elements": list(buttons)}


def plainer(blocks: list[Block]) -> list[Block]:
    """Without the kinds of block that Slack is likeliest to refuse: tables become lines, and images go."""

    def lines(block: Block) -> Block:
        return paragraph("\n".join(" | ".join(cell["text"] for cell in row) for row in block["rows"]))

    return [lines(block) if block["type"] == "table" else block for block in blocks if block["type"] != "image"]


def size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace"))


def fitted(draw: Callable[[int], list[Block]]) -> list[Block]:
    """The fullest drawing that fits into a message. `draw` is given the characters that its longest text may take."""
    return next((blocks for blocks in map(draw, ROOMS[:-1]) if size(blocks) <= MESSAGE_BYTES), None) or draw(ROOMS[-1])
