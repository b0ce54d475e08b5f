"""The views.* methods, and what the ack of a submission does to the modal."""

from bot.standin.blocks import accept_view
from bot.standin.records import APP, BOT, TEAM, Json, Refused
from bot.standin.text import pings_in_blocks, walk
from bot.standin.workspace import Workspace

STACK_HEIGHT = 3
ACK_HEAD_START = 1.0


def open_modal(slack: Workspace, args: Json) -> Json:
    user = _exchange(slack, args["trigger_id"])
    view = _stored(slack, args["view"])
    slack.modals[user] = [view]
    return {"view": view}


def push(slack: Workspace, args: Json) -> Json:
    return {"view": _push(slack, _exchange(slack, args["trigger_id"]), args["view"])}


def update(slack: Workspace, args: Json) -> Json:
    # Bolt sends an ack some milliseconds after ack() returns. Only on loopback could the next call overtake it.
    slack.lock.wait_for(lambda: args.get("view_id") not in slack.submitting, ACK_HEAD_START)
    key, wanted = ("id", args["view_id"]) if args.get("view_id") else ("external_id", args.get("external_id"))
    return {"view": _replace(slack, key, wanted, args)}


def publish(slack: Workspace, args: Json) -> Json:
    old = slack.home(args["user_id"])
    _check_hash(old, args)
    slack.homes[args["user_id"]] = view = _stored(slack, args["view"], "home", old)
    return {"view": view}


def apply_ack(slack: Workspace, user: str, view: Json, ack: Json) -> None:
    match ack.get("response_action"):
        case None if not ack:
            slack.modals[user] = [each for each in slack.modals[user] if each["id"] != view["id"]]
        case "clear":
            slack.modals[user] = []
        case "update":
            _replace(slack, "id", view["id"], {"view": ack.get("view")})
        case "push":
            _push(slack, user, ack.get("view"))
        case "errors":
            inputs = {block["block_id"] for block in view["blocks"] if block["type"] == "input"}
            errors = ack.get("errors") or {}
            if not errors or not all(key in inputs and text and isinstance(text, str) for key, text in errors.items()):
                raise Refused("invalid_arguments", f"errors must map input blocks to text: {errors}")
        case _:
            raise Refused("invalid_arguments", f"not an answer to a submission: {ack}")


def _exchange(slack: Workspace, trigger_id: str) -> str:
    """Spend a trigger, and say whose it was."""
    trigger = slack.triggers.get(trigger_id)
    if trigger is None:
        raise Refused("invalid_trigger_id")
    if trigger.uses:
        raise Refused("exchanged_trigger_id")
    if trigger.age > slack.trigger_seconds:
        raise Refused("expired_trigger_id", f"{trigger.age:.1f} s old")
    trigger.uses += 1
    return trigger.user


def _push(slack: Workspace, user: str, view: Json | None) -> Json:
    stack = slack.modals.get(user)
    if not stack:
        raise Refused("not_found", "no modal is open")
    if len(stack) >= STACK_HEIGHT:
        raise Refused("push_limit_reached")
    stack.append(_stored(slack, view) | {"root_view_id": stack[0]["id"], "previous_view_id": stack[-1]["id"]})
    return stack[-1]


def _replace(slack: Workspace, key: str, wanted: str | None, args: Json) -> Json:
    for stack in slack.modals.values():
        for index, old in enumerate(stack):
            if wanted and old[key] == wanted:
                _check_hash(old, args)
                stack[index] = _stored(slack, args["view"], old=old)
                return stack[index]
    raise Refused("not_found", str(wanted))


def _check_hash(old: Json | None, args: Json) -> None:
    if old and args.get("hash") not in (None, old["hash"]):
        raise Refused("hash_conflict")


def _stored(slack: Workspace, sent: Json | None, surface: str = "modal", old: Json | None = None) -> Json:
    view = accept_view(sent, surface)
    if any(node.get("type") == "file_input" for node in walk(view)):
        slack.use_scope("files:read")
    slack.pings += pings_in_blocks(view["blocks"])
    id = slack.new_id("V")
    place = {"id": id, "root_view_id": id, "previous_view_id": None}
    return (
        {"callback_id": "", "external_id": "", "private_metadata": "", "state": {"values": {}}}
        | {"team_id": TEAM, "app_installed_team_id": TEAM, "app_id": APP, "bot_id": BOT, "hash": slack.new_ts()}
        | {key: (old or place)[key] for key in place}
        | view
    )
