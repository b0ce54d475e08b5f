"""The demo page's side of the server: its files, what it shows and what the person does on it."""

import json
from importlib.resources import files
from urllib.parse import quote

from bot.standin.directory import name_of
from bot.standin.forms import FormError
from bot.standin.people import People
from bot.standin.records import BOT_USER, Example, File, Json, Refused, Request, Response, json_response

USER = "U1"
CHANNEL = "C1"
STATIC = {file.name: file for file in (files(__package__) / "static").iterdir()}
CONTENT_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
PNG = b"\x89PNG\r\n\x1a\n"


def route(slack: People, example: Example | None, request: Request) -> Response:
    match request.verb, request.path.split("/")[1:]:
        case "GET", [""]:
            return _static("index.html")
        case "GET", ["static", name] if name in STATIC:
            return _static(name)
        case "GET", ["page", "state"]:
            with slack.lock:
                return json_response(_state(slack) | {"example": example is not None})
        case "GET", ["page", "files", id] if id in slack.files:
            return _attachment(slack.files[id])
        case "POST", ["page", action]:
            try:
                return json_response(_act(slack, example, action, request))
            except FormError as error:
                return json_response({"errors": error.errors})
            except (Refused, OSError, LookupError, ValueError, TypeError) as error:
                return json_response({"problem": str(error)})
    return Response(b"Not found", 404)


def _state(slack: People) -> Json:
    mine = [message for message in slack.ephemerals if message["user"] == USER]
    shown = [message for message in slack.messages + mine if message["channel"] == CHANNEL]
    return {
        "messages": sorted(shown, key=lambda message: message["ts"]),
        "modals": slack.modals.get(USER, []),
        "home": slack.home(USER),
        "people": {user: name_of(user) for user in slack.channels[CHANNEL].members},
        "app": {"id": BOT_USER, "name": name_of(BOT_USER)},
        "channels": {channel.id: channel.name for channel in slack.channels.values()},
    }


def _act(slack: People, example: Example | None, action: str, request: Request) -> Json:
    if action == "upload":
        name = request.query["name"]
        return {"file": {"id": slack.add_file(name, request.body), "name": name}}
    args = json.loads(request.body)
    match action:
        case "example" if example:
            file = {"id": slack.add_file(example.file_name, example.data), "name": example.file_name}
            return {"file": file, "seed": example.seed}
        case "command":
            name, _, text = args["text"].strip().partition(" ")
            if name != "/optimize":
                raise ValueError("Only /optimize works here.")
            slack.command(name, text.strip(), USER, CHANNEL)
        case "click":
            control = {key: args.get(key) for key in ("value", "block_id", "typed")}
            slack.click(_shown(slack, args["within"]), args["action_id"], USER, **control)
        case "submit":
            return {"errors": slack.submit(USER, **args["typed"]).body.get("errors", {})}
        case "close":
            slack.close_modal(USER)
        case "home":
            slack.open_home(USER)
        case _:
            raise LookupError(f"The page cannot {action}.")
    return {}


def _shown(slack: People, key: str) -> Json:
    """The message with this ts, or the view with this id."""
    state = _state(slack)
    for shown in filter(None, [*state["messages"], *state["modals"], state["home"]]):
        if key in (shown.get("ts"), shown.get("id")):
            return dict(shown)
    raise LookupError("That is no longer there.")


def _static(name: str) -> Response:
    return Response(STATIC[name].read_bytes(), 200, f"{CONTENT_TYPES[name.rpartition('.')[2]]}; charset=utf-8")


def _attachment(file: File) -> Response:
    content_type = "image/png" if file.data.startswith(PNG) else "application/octet-stream"
    disposition = f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"
    return Response(file.data, 200, content_type, {"Content-Disposition": disposition})
