"""The fields and limits of each Block Kit object. Types that are not listed here are refused."""

from typing import Any

from bot.standin.checks import Check, anything, integer, many, need, one_of, shape, string


def typed(*types: str) -> Check:
    def check(value: Any, path: str) -> None:
        need(isinstance(value, dict), f"{path} must be an object")
        need(value.get("type") in types, f"{path} cannot be of type {value.get('type')}")
        SHAPES[value["type"]](value, path)

    return check


def text(most: int, *other_types: str) -> Check:
    def check(value: Any, path: str) -> None:
        typed("plain_text", *other_types)(value, path)
        string(most)(value["text"], f"{path}/text")

    return check


def option(*other_types: str) -> Check:
    label = text(75, *other_types)
    return shape({"text": label, "value": string(150), "description?": label, "url?": string(3000)})


FLAG = one_of(True, False)
STYLE = one_of("primary", "danger")
CONFIRM = shape(
    {"title": text(100), "text": text(300, "mrkdwn"), "confirm": text(30), "deny": text(30), "style?": STYLE}
)
ACTION = {"action_id?": string(255), "confirm?": CONFIRM}
CHOICE = ACTION | {"focus_on_load?": FLAG}
FIELD = {"action_id?": string(255), "placeholder?": text(150), "focus_on_load?": FLAG}
TYPED_IN = FIELD | {"initial_value?": string(3000, least=0), "dispatch_action_config?": anything}
SELECT = FIELD | ACTION | {"options": many(option(), 100)}
MULTI = {"max_selected_items?": integer(1)}
STYLED = {"style?": shape({"bold?": FLAG, "italic?": FLAG, "strike?": FLAG, "code?": FLAG, "underline?": FLAG})}
SPANS = {"elements": many(typed("text", "link", "user", "usergroup", "channel", "broadcast", "emoji", "date"))}
BLOCK = {"block_id?": string(255)}
CHOICES = ("static_select", "multi_static_select", "multi_users_select", "radio_buttons", "checkboxes")

FIELDS: dict[str, dict[str, Check]] = {
    "plain_text": {"text": string(), "emoji?": FLAG},
    "mrkdwn": {"text": string(), "verbatim?": FLAG},
    "raw_text": {"text": string()},
    # Rich text
    "text": STYLED | {"text": string()},
    "link": STYLED | {"url": string(), "text?": string()},
    "user": STYLED | {"user_id": string()},
    "usergroup": STYLED | {"usergroup_id": string()},
    "channel": STYLED | {"channel_id": string()},
    "broadcast": {"range": one_of("here", "channel", "everyone")},
    "emoji": {"name": string(), "unicode?": string()},
    "date": {"timestamp": integer(most=2**32), "format": string(), "fallback?": string()},
    "rich_text_section": SPANS,
    "rich_text_quote": SPANS | {"border?": integer()},
    "rich_text_preformatted": SPANS | {"border?": integer(), "language?": string()},
    "rich_text_list": {"style": one_of("bullet", "ordered"), "elements": many(typed("rich_text_section"))}
    | {"indent?": integer(most=8), "offset?": integer(), "border?": integer()},
    # Elements
    "button": ACTION
    | {"text": text(75), "value?": string(2000), "url?": string(3000), "style?": STYLE}
    | {"accessibility_label?": string(75)},
    "overflow": ACTION | {"options": many(option(), 5)},
    "static_select": SELECT | {"initial_option?": anything},
    "multi_static_select": SELECT | MULTI | {"initial_options?": many(anything)},
    "multi_users_select": FIELD | ACTION | MULTI | {"initial_users?": many(string(), least=0)},
    "radio_buttons": CHOICE | {"options": many(option("mrkdwn"), 10), "initial_option?": anything},
    "checkboxes": CHOICE | {"options": many(option("mrkdwn"), 10), "initial_options?": many(anything)},
    "plain_text_input": TYPED_IN
    | {"multiline?": FLAG, "min_length?": integer(0, 3000), "max_length?": integer(1, 3000)},
    "number_input": TYPED_IN | {"is_decimal_allowed": FLAG, "min_value?": string(), "max_value?": string()},
    "file_input": {"action_id?": string(255), "filetypes?": many(string()), "max_files?": integer(1, 10)},
    # Blocks
    "header": BLOCK | {"text": text(150)},
    "divider": BLOCK,
    "section": BLOCK
    | {"text?": text(3000, "mrkdwn"), "fields?": many(text(2000, "mrkdwn"), 10), "expand?": FLAG}
    | {"accessory?": typed("button", "overflow", *CHOICES)},
    "context": BLOCK | {"elements": many(text(3000, "mrkdwn"), 10)},
    "actions": BLOCK
    | {"elements": many(typed("button", "overflow", "static_select", "radio_buttons", "checkboxes"), 25)},
    "input": BLOCK
    | {"label": text(2000), "element": typed("plain_text_input", "number_input", "file_input", *CHOICES)}
    | {"hint?": text(2000), "optional?": FLAG, "dispatch_action?": FLAG},
    "rich_text": BLOCK
    | {"elements": many(typed("rich_text_section", "rich_text_quote", "rich_text_preformatted", "rich_text_list"))},
    "image": BLOCK | {"slack_file": shape({"id": string()}), "alt_text": string(2000)},
    "table": BLOCK
    | {"rows": many(many(typed("raw_text", "rich_text"), 20), 100), "column_settings?": many(anything, 20)},
}

COMMON_BLOCKS = ("header", "divider", "section", "context", "actions", "input", "rich_text")
MESSAGE_BLOCKS = many(typed(*COMMON_BLOCKS, "table", "image"), 50, least=0)
VIEW = {"callback_id?": string(255, least=0), "external_id?": string(255), "private_metadata?": string(3000, least=0)}

FIELDS["home"] = VIEW | {"blocks": many(typed(*COMMON_BLOCKS, "table"), 100, least=0)}
FIELDS["modal"] = (
    VIEW
    | {"blocks": many(typed(*COMMON_BLOCKS), 100, least=0), "title": text(24), "submit?": text(24), "close?": text(24)}
    | {"clear_on_close?": FLAG, "notify_on_close?": FLAG}
)

SHAPES = {name: shape({"type": anything} | fields) for name, fields in FIELDS.items()}
