"""The Web API's front door: arguments, tokens, scopes and injected faults."""

import json
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import parse_qsl

from bot.standin import chat, directory, files, views
from bot.standin.records import Call, Fault, Json, Refused, Request, Response, json_response
from bot.standin.workspace import Workspace


class Method(NamedTuple):
    answer: Callable[[Workspace, Json], Json]
    required: tuple[str, ...] = ()
    scope: str | None = None


METHODS = {
    "apps.connections.open": Method(lambda slack, args: {"url": slack.socket_url}),
    "auth.test": Method(directory.auth_test),
    "chat.getPermalink": Method(chat.get_permalink, ("channel", "message_ts")),
    "chat.postEphemeral": Method(chat.post_ephemeral, ("channel", "user"), "chat:write"),
    "chat.postMessage": Method(chat.post_message, ("channel",), "chat:write"),
    "chat.update": Method(chat.update, ("channel", "ts"), "chat:write"),
    "conversations.info": Method(directory.conversation_info, ("channel",)),
    "conversations.members": Method(directory.conversation_members, ("channel",)),
    "files.completeUploadExternal": Method(files.complete_upload, ("files",), "files:write"),
    "files.getUploadURLExternal": Method(files.get_upload_url, ("filename", "length"), "files:write"),
    "files.info": Method(files.info, ("file",), "files:read"),
    "users.info": Method(directory.user_info, ("user",), "users:read"),
    "views.open": Method(views.open_modal, ("trigger_id", "view")),
    "views.publish": Method(views.publish, ("user_id", "view")),
    "views.push": Method(views.push, ("trigger_id", "view")),
    "views.update": Method(views.update, ("view",)),
}
JSON_ARGUMENTS = ("blocks", "view", "files", "metadata")  # A form carries these as strings.


def call(slack: Workspace, name: str, request: Request) -> Response:
    try:
        with slack.handling(name):
            args = _arguments(request)
            token = args.pop("token", request.token)
            slack.calls.append(Call(name, args))
            if fault := _take_fault(slack, name):
                return _failure(fault)
            _authenticate(slack, name, token)
            answer = _answer(slack, name, args)
            return json_response({"ok": True} | answer, headers={"x-oauth-scopes": ",".join(slack.scopes)})
    except Refused as refused:
        body = {"ok": False, "error": refused.error, "response_metadata": {"messages": [refused.detail]}}
        if refused.error == "missing_scope":
            body |= {"needed": refused.detail, "provided": ",".join(slack.scopes)}
        return json_response(body)


def respond(slack: Workspace, key: str, request: Request) -> Response:
    """A post to a response URL."""
    try:
        with slack.handling("response_url"):
            body = _arguments(request)
            slack.calls.append(Call("response_url", body))
            if fault := _take_fault(slack, "response_url"):
                return _failure(fault)
            chat.use_response_url(slack, key, body)
    except Refused as refused:
        return Response(refused.error.encode(), 404 if refused.error.endswith("_url") else 400)
    return Response(b"ok")


def _arguments(request: Request) -> Json:
    try:
        is_json = request.body and request.headers.get("content-type", "").startswith("application/json")
        args: Json = request.query | (json.loads(request.body) if is_json else dict(parse_qsl(request.body.decode())))
        return args | {key: json.loads(args[key]) for key in JSON_ARGUMENTS if isinstance(args.get(key), str)}
    except (ValueError, TypeError) as error:
        raise Refused("invalid_json", str(error)) from None


def _authenticate(slack: Workspace, name: str, token: str) -> None:
    if not token:
        raise Refused("not_authed")
    if token not in (slack.bot_token, slack.app_token):
        raise Refused("invalid_auth")
    if name != "auth.test" and (token == slack.app_token) != (name == "apps.connections.open"):
        raise Refused("not_allowed_token_type")


def _answer(slack: Workspace, name: str, args: Json) -> Json:
    method = METHODS.get(name)
    if method is None:
        raise Refused("unknown_method")
    if method.scope:
        slack.use_scope(method.scope)
    if missing := [key for key in method.required if args.get(key) in (None, "", [])]:
        raise Refused("invalid_arguments", f"missing: {', '.join(missing)}")
    return method.answer(slack, args)


def _take_fault(slack: Workspace, name: str) -> Fault | None:
    for fault in (slack.faults.get(name), slack.faults.get("*")):
        if fault and fault.times > 0:
            fault.times -= 1
            return fault
    return None


def _failure(fault: Fault) -> Response:
    if fault.error == "outage":
        return Response(b"Service Unavailable", 503)
    body = {"ok": False, "error": fault.error}
    if fault.error == "ratelimited":
        return json_response(body, 429, {"Retry-After": str(fault.retry_after)})
    return json_response(body)
