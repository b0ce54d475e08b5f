"""The payloads that Slack sends when a person does something."""

import secrets
import time

from bot.standin.blocks import controls
from bot.standin.chat import as_sent
from bot.standin.delivery import Envelope
from bot.standin.forms import element_state
from bot.standin.records import APP, BOT_USER, TEAM, Grant, Json
from bot.standin.workspace import Workspace


def command(slack: Workspace, name: str, text: str, user: str, channel: str) -> Envelope:
    payload = {
        "command": name,
        "text": text,
        "api_app_id": APP,
        "team_id": TEAM,
        "is_enterprise_install": "false",
        "user_id": user,
        "user_name": user.lower(),
        "channel_id": channel,
        "channel_name": _channel(slack, channel)["name"],
        "trigger_id": _trigger(slack, user),
        "response_url": _response_url(slack, Grant(user, channel)),
    }
    return Envelope("slash_commands", payload)


def shortcut(slack: Workspace, callback_id: str, message: Json, user: str) -> Envelope:
    fields = {"callback_id": callback_id, "message": as_sent(message), "message_ts": message["ts"]}
    return interaction(slack, "message_action", user, fields | _place(slack, Grant(user, message["channel"])))


def message_click(slack: Workspace, message: Json, action: Json, user: str) -> Envelope:
    ephemeral = message.get("is_ephemeral", False)
    container = {"type": "message", "message_ts": message["ts"], "channel_id": message["channel"]}
    container |= {"is_ephemeral": ephemeral} | ({"thread_ts": message["thread_ts"]} if message["thread_ts"] else {})
    fields: Json = {"container": container, "actions": [action], "state": {"values": {}}}
    if not ephemeral:  # Slack keeps no ephemeral message, so it has none to send.
        fields["message"] = as_sent(message)
    return interaction(slack, "block_actions", user, fields | _place(slack, Grant(user, message["channel"], message)))


def view_click(slack: Workspace, view: Json, action: Json, user: str) -> Envelope:
    fields = {"container": {"type": "view", "view_id": view["id"]}, "view": view, "actions": [action]}
    return interaction(slack, "block_actions", user, fields)


def interaction(slack: Workspace, kind: str, user: str, fields: Json) -> Envelope:
    payload = {
        "type": kind,
        "api_app_id": APP,
        "team": {"id": TEAM, "domain": "stand-in"},
        "enterprise": None,
        "is_enterprise_install": False,
        "user": {"id": user, "username": user.lower(), "team_id": slack.teams.get(user, TEAM)},
        "trigger_id": _trigger(slack, user),
    }
    return Envelope("interactive", payload | fields)


def event(slack: Workspace, fields: Json) -> Envelope:
    payload = {
        "type": "event_callback",
        "api_app_id": APP,
        "team_id": TEAM,
        "event_id": slack.new_id("Ev"),
        "event_time": int(time.time()),
        "event": fields | {"event_ts": slack.new_ts()},
        "authorizations": [{"team_id": TEAM, "user_id": BOT_USER, "is_bot": True, "is_enterprise_install": False}],
    }
    return Envelope("events_api", payload)


def action(slack: Workspace, shown: Json, action_id: str, value: str | None, block_id: str | None) -> Json:
    """What using the first matching control reports. `value` chooses among buttons with one id, or an option."""
    offered = [
        (block["block_id"], element)
        for block in shown["blocks"]
        if block["type"] != "input" or block.get("dispatch_action")
        for element in controls(block)
    ]
    for block, element in offered:
        if element["action_id"] != action_id or block_id not in (None, block):
            continue
        ids = {"action_id": action_id, "block_id": block, "action_ts": slack.new_ts()}
        if element["type"] == "button":
            if value in (None, element.get("value")):
                return ids | {key: element[key] for key in ("type", "text", "value", "style") if key in element}
        elif any(option["value"] == value for option in element.get("options", [])):
            return ids | element_state(slack, element, value)
    there = [element["action_id"] for _, element in offered]
    raise LookupError(f"Nothing to click with action_id {action_id!r} and value {value!r}; there are {there}.")


def _place(slack: Workspace, grant: Grant) -> Json:
    return {"channel": _channel(slack, grant.channel), "response_url": _response_url(slack, grant)}


def _channel(slack: Workspace, id: str) -> Json:
    return {"id": id, "name": "directmessage" if id.startswith("D") else slack.channels[id].name}


def _trigger(slack: Workspace, user: str) -> str:
    key = secrets.token_hex(12)
    slack.triggers[key] = Grant(user)
    return key


def _response_url(slack: Workspace, grant: Grant) -> str:
    key = secrets.token_hex(12)
    slack.response_urls[key] = grant
    return f"{slack.page_url}respond/{key}"
