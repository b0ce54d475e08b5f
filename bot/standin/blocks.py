"""Accepts or refuses a message's blocks or a view, as Slack does."""

import json
import zlib
from collections import Counter
from typing import Any

from bot.standin.checks import Invalid, need
from bot.standin.records import Json, Refused
from bot.standin.shapes import FIELDS, MESSAGE_BLOCKS, typed
from bot.standin.text import walk

MESSAGE_CHARACTERS = 13_000  # Undocumented; refusals have been reported near this size.
TABLE_CHARACTERS = 10_000
VIEW_BYTES = 250_000


def accept_blocks(blocks: Any) -> list[Json]:
    """The blocks as Slack would store them."""
    try:
        MESSAGE_BLOCKS(blocks, "blocks")
        _check_relations(blocks, "message")
    except Invalid as invalid:
        raise Refused("invalid_blocks", str(invalid)) from None
    if (size := len(_serialized(blocks))) > MESSAGE_CHARACTERS:
        raise Refused("msg_blocks_too_long", f"{size} characters")
    return _with_ids(blocks)


def accept_view(view: Any, surface: str) -> Json:
    """The modal or Home view as Slack would store it."""
    try:
        typed(surface)(view, "view")
        _check_relations(view["blocks"], surface)
        has_inputs = any(block["type"] == "input" for block in view["blocks"])
        need(surface == "home" or "submit" in view or not has_inputs, "a modal with inputs needs submit")
    except Invalid as invalid:
        raise Refused("invalid_arguments", str(invalid)) from None
    if (size := len(_serialized(view).encode())) > VIEW_BYTES:
        raise Refused("view_too_large", f"{size} bytes")
    return {**view, "blocks": _with_ids(view["blocks"])}


def controls(block: Json) -> list[Json]:
    """The block's interactive elements."""
    return [node for node in walk(block) if "action_id?" in FIELDS.get(node.get("type", ""), {})]


def _check_relations(blocks: list[Json], surface: str) -> None:
    """The rules that span several fields."""
    _unique(blocks, "block_id")
    tables = [block for block in blocks if block["type"] == "table"]
    need(surface != "message" or len(tables) <= 1, "a message takes only one table")
    cells = sum(len(node.get("text", "")) for node in walk(tables))
    need(cells <= TABLE_CHARACTERS, f"the table has {cells} characters, over {TABLE_CHARACTERS}")
    need(sum(bool(node.get("focus_on_load")) for node in walk(blocks)) <= 1, "only one element can take the focus")
    for block in blocks:
        need(block["type"] != "section" or "text" in block or "fields" in block, "a section needs text or fields")
        elements = controls(block)
        _unique(elements, "action_id")
        for element in elements:
            need(surface == "modal" or element["type"] != "file_input", "file_input works in modals only")
            _check_initial(element)


def _check_initial(element: Json) -> None:
    options = element.get("options", [])
    _unique(options, "value")
    chosen = [element["initial_option"]] if "initial_option" in element else element.get("initial_options", [])
    need(all(option in options for option in chosen), "an initial option is not among the options")
    need(len(element.get("initial_value", "")) <= element.get("max_length", 3000), "initial_value is over max_length")


def _unique(nodes: list[Json], key: str) -> None:
    values = [node[key] for node in nodes if key in node]
    for value in values:
        need(values.count(value) == 1, f"{key} {value} is used twice")


def _with_ids(blocks: list[Json]) -> list[Json]:
    """Missing ids come from the content, so that an update leaves an unchanged block's ids alone."""
    copy: list[Json] = json.loads(json.dumps(blocks))
    seen: Counter[int] = Counter()
    for block in copy:
        digest = zlib.crc32(json.dumps(block).encode())
        seen[digest] += 1
        block.setdefault("block_id", f"{digest:x}-{seen[digest]}")
        for index, element in enumerate(controls(block)):
            element.setdefault("action_id", f"{digest:x}-{index}")
    return copy


def _serialized(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
