"""Block Kit's forms."""

from collections.abc import Mapping, Sequence

from bot.slack.blocks import Block, paragraph, plain
from core.errors import InputError
from core.text import clip

INPUT_CHARACTERS = 3000
MOST_OPTIONS = 100


class FieldError(InputError):
    """Shown under one input of the form."""

    def __init__(self, block_id: str, message: str) -> None:
        super().__init__(message)
        self.block_id = block_id


def modal(title: str, blocks: Sequence[Block], submit: str = "", callback_id: str = "", *target: object) -> Block:
    view = {"type": "modal", "title": plain(title, 24), "close": plain("Close", 24), "blocks": list(blocks)}
    if not submit:
        return view
    metadata = ":".join(map(str, target))
    return view | {"submit": plain(submit, 24), "callback_id": callback_id, "private_metadata": metadata}


def notice(title: str, text: str) -> Block:
    return modal(title, [paragraph(clip(text, 2000))])


def field(id: str, label: str, element: Block, hint: str = "", *, optional: bool = False) -> Block:
    made = {"type": "input", "block_id": id, "label": plain(label, 2000), "optional": optional}
    return made | {"element": element | {"action_id": id}} | ({"hint": plain(hint, 2000)} if hint else {})


def text_box(text: str = "") -> Block:
    box = {"type": "plain_text_input", "multiline": True, "max_length": INPUT_CHARACTERS}
    return box | ({"initial_value": text[:INPUT_CHARACTERS]} if text else {})


def number_box(number: float | None, *, whole: bool) -> Block:
    box = {"type": "number_input", "is_decimal_allowed": not whole, "min_value": "1" if whole else "0.01"}
    box["max_value"] = "1000000"
    return box if number is None else box | {"initial_value": f"{number:.{0 if whole else 2}f}"}


def file_box() -> Block:
    return {"type": "file_input", "max_files": 1}


def people(chosen: Sequence[str], most: int) -> Block:
    return {"type": "multi_users_select", "max_selected_items": most} | (
        {"initial_users": list(chosen)} if chosen else {}
    )


def select(options: Mapping[str, str], chosen: str | None = None) -> Block:
    """`options` gives each value's text."""
    made = several("static_select", options, [] if chosen is None else [chosen])
    if initial := made.pop("initial_options", None):
        made["initial_option"] = initial[0]
    return made


def several(kind: str, options: Mapping[str, str], chosen: Sequence[str] = ()) -> Block:
    """A "multi_static_select" or "checkboxes". Of too many options, the chosen ones stay."""
    kept = set(sorted(options, key=lambda value: value not in chosen)[:MOST_OPTIONS])
    made = {value: {"text": plain(text, 75), "value": value} for value, text in options.items() if value in kept}
    initial = [made[value] for value in chosen if value in made]
    return {"type": kind, "options": list(made.values())} | ({"initial_options": initial} if initial else {})
