"""What a message or view shows, and which parts of it would be live mentions or links."""

import re
from collections.abc import Iterator
from typing import Any

from bot.standin.records import Json

SEQUENCE = re.compile(r"<[^<>\s][^<>]*>")
PLAIN_DATE = re.compile(r"<!date\^\d+\^[^^]*>")  # A third caret would add a link.
BARE_LINK = re.compile(r"\b(?:https?://|www\.)[^\s<>]+")
BARE_MENTION = re.compile(r"(?<![\w&])(?:@(?:here|channel|everyone)\b|#[a-z][\w-]*)")
LIVE_SPANS = {
    "user": "<@{user_id}>",
    "usergroup": "<!subteam^{usergroup_id}>",
    "channel": "<#{channel_id}>",
    "broadcast": "<!{range}>",
    "link": "<{url}>",
}
PARAGRAPHS = ("rich_text_section", "rich_text_quote", "rich_text_preformatted")
UNSEEN = ("confirm", "initial_option", "initial_options")


def walk(node: Any) -> Iterator[Json]:
    """Every object within a JSON value."""
    if isinstance(node, dict):
        yield node
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            if isinstance(child, dict | list):
                yield from walk(child)


def text_of(shown: Json | None) -> str:
    """All the visible text of a message or view. Mentions and links stay as `<…>`."""
    if shown is None:
        return ""
    # With blocks, a message's own text is only for notifications.
    body = _lines(shown["blocks"]) if shown.get("blocks") else [_unescaped(shown.get("text", ""))]
    files = [file["name"] for file in shown.get("files", [])]
    buttons = _lines([shown.get("close"), shown.get("submit")])
    return "\n".join(filter(None, [*_lines(shown.get("title")), *body, *files, *buttons]))


def pings_in_text(text: str, links: bool, mentions: bool) -> list[str]:
    """The `<…>` sequences in mrkdwn, and the bare links and mentions where Slack looks for those."""
    found = [sequence for sequence in SEQUENCE.findall(text) if not PLAIN_DATE.fullmatch(sequence)]
    rest = SEQUENCE.sub(" ", text)
    if links:
        found += BARE_LINK.findall(rest)
    if mentions:
        found += BARE_MENTION.findall(BARE_LINK.sub(" ", rest))
    return found


def pings_in_blocks(blocks: list[Json]) -> list[str]:
    found = []
    for node in walk(blocks):
        if node.get("type") == "mrkdwn":
            automatic = not node.get("verbatim")
            found += pings_in_text(node["text"], links=automatic, mentions=automatic)
        elif node.get("type") in LIVE_SPANS:
            found.append(LIVE_SPANS[node["type"]].format_map(node))
        elif "url" in node:
            found.append(f"<{node['url']}>")
    return found


def _lines(node: Any) -> list[str]:
    if isinstance(node, list):
        return [*_lines(child) for child in node]
    if not isinstance(node, dict):
        return []
    kind = node.get("type")
    if kind in PARAGRAPHS:
        return ["".join(map(_span, node["elements"]))]
    if kind == "table":
        return [" | ".join(_lines(row)) for row in node["rows"]]
    if isinstance(node.get("text"), str):
        return [_unescaped(node["text"]) if kind == "mrkdwn" else node["text"]]
    return [*_lines([child for key, child in node.items() if key not in UNSEEN]), node.get("initial_value", "")]


def _span(span: Json) -> str:
    return str(span.get("text") or span.get("fallback") or LIVE_SPANS.get(span["type"], "").format_map(span))


def _unescaped(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
