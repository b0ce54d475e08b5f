"""Turns plain values into a view's state, and refuses what Slack's client would not send."""

import re
from typing import Any

from bot.standin.files import describe
from bot.standin.records import Json
from bot.standin.workspace import Workspace


class FormError(ValueError):
    def __init__(self, errors: dict[str, str]) -> None:
        super().__init__(errors)
        self.errors = errors  # by block id


def form_state(slack: Workspace, view: Json, values: Json, submitting: bool) -> Json:
    """The inputs' initial values, overridden by `values`. Only a submission has to be complete."""
    inputs = {block["block_id"]: block for block in view["blocks"] if block["type"] == "input"}
    if unknown := values.keys() - inputs.keys():
        raise LookupError(f"No input {sorted(unknown)}; there are {list(inputs)}.")
    state, errors = {}, {}
    for id, block in inputs.items():
        element = block["element"]
        value = values.get(id, _initial(element))
        state[id] = {element["action_id"]: element_state(slack, element, value)}
        if submitting and (problem := _problem(block, _listed(value))):
            errors[id] = problem
    if errors:
        raise FormError(errors)
    return {"values": state}


def element_state(slack: Workspace, element: Json, value: Any) -> Json:
    kind, chosen = element["type"], _listed(value)
    match kind:
        case "plain_text_input" | "number_input":
            return {"type": kind, "value": chosen[0] if chosen else None}
        case "file_input":
            return {"type": kind, "files": [describe(slack, slack.files[id]) for id in chosen]}
        case "multi_users_select":
            return {"type": kind, "selected_users": chosen}
        case "multi_static_select" | "checkboxes":
            return {"type": kind, "selected_options": [_option(element, each) for each in chosen]}
        case _:
            return {"type": kind, "selected_option": _option(element, chosen[0]) if chosen else None}


def _listed(value: Any) -> list[str]:
    if isinstance(value, list | tuple):
        return [str(each) for each in value]
    return [] if value in (None, "") else [str(value)]


def _option(element: Json, value: str) -> Json:
    options: dict[str, Json] = {option["value"]: option for option in element["options"]}
    if value not in options:
        raise LookupError(f"No option {value!r}; there are {list(options)}.")
    return options[value]


def _initial(element: Json) -> Any:
    if "initial_option" in element:
        return element["initial_option"]["value"]
    if "initial_options" in element:
        return [option["value"] for option in element["initial_options"]]
    return element.get("initial_value") or element.get("initial_users")


def _problem(block: Json, chosen: list[str]) -> str | None:
    element = block["element"]
    if not "".join(chosen).strip():
        return None if block.get("optional") else "Please complete this required field."
    if element["type"] == "plain_text_input":
        least, most = element.get("min_length", 0), element.get("max_length", 3000)
        return None if least <= len(chosen[0]) <= most else f"Enter from {least} to {most} characters."
    if element["type"] == "number_input":
        return _number_problem(element, chosen[0])
    most = element.get("max_files", 10) if element["type"] == "file_input" else element.get("max_selected_items", 100)
    return f"Choose at most {most}." if len(chosen) > most else None


def _number_problem(element: Json, text: str) -> str | None:
    if not re.fullmatch(r"-?\d*\.?\d+", text):
        return "Enter a number."
    if "." in text and not element["is_decimal_allowed"]:
        return "Enter a whole number."
    if float(text) < float(element.get("min_value", "-inf")):
        return f"Enter at least {element['min_value']}."
    if float(text) > float(element.get("max_value", "inf")):
        return f"Enter at most {element['max_value']}."
    return None
