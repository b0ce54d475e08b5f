"""The files.* methods, with the URLs that take and give the bytes."""

import mimetypes
from pathlib import PurePosixPath

from bot.standin.chat import content, new_message
from bot.standin.records import File, Json, Refused, Request, Response, Upload
from bot.standin.workspace import Workspace

LOGIN_PAGE = b"<!DOCTYPE html><html><head><title>Sign in</title></head><body>Sign in to see this file.</body></html>"
SNIPPET_BYTES = 1_000_000


def describe(slack: Workspace, file: File) -> Json:
    url = f"{slack.page_url}files/{file.id}"
    described = {
        "id": file.id,
        "name": file.name,
        "title": file.name,
        "size": len(file.data),
        "filetype": PurePosixPath(file.name).suffix.lstrip(".").lower(),
        "mimetype": _mimetype(file),
        "is_external": file.external,
    }
    if file.external:
        return described | {"mode": "external", "url_private": f"https://documents.invalid/{file.id}"}
    return described | {"mode": "hosted", "url_private": url, "url_private_download": url}


def info(slack: Workspace, args: Json) -> Json:
    file = slack.files.get(args["file"])
    if file is None or file.pending:
        raise Refused("file_not_found", args["file"])
    return {"file": describe(slack, file)}


def download(slack: Workspace, id: str, request: Request) -> Response:
    file = slack.files.get(id)
    if file is None or file.pending:
        return Response(b"Not found", 404)
    if request.token != slack.bot_token or "files:read" not in slack.scopes or file.login_page:
        return Response(LOGIN_PAGE, 200, "text/html; charset=utf-8")
    slack.use_scope("files:read")
    return Response(file.data, 200, _mimetype(file), {"Content-Disposition": "attachment"})


def get_upload_url(slack: Workspace, args: Json) -> Json:
    length = int(args["length"])
    if length <= 0:
        raise Refused("missing_argument", "length must be above 0")
    if args.get("snippet_type") and length > SNIPPET_BYTES:
        raise Refused("snippet_too_large")
    if len(args.get("alt_txt", "")) > 1000:
        raise Refused("alt_txt_too_large")
    id = slack.add_file(args["filename"], b"")
    slack.files[id].pending = True
    return {"file_id": id, "upload_url": f"{slack.page_url}upload/{id}"}


def receive(slack: Workspace, id: str, request: Request) -> Response:
    file = slack.files.get(id)
    if file is None or not file.pending:
        return Response(b"Not found", 404)
    file.data = request.body
    return Response(f"OK - {len(file.data)}".encode())


def complete_upload(slack: Workspace, args: Json) -> Json:
    files = [_uploaded(slack, entry["id"]) for entry in args["files"]]
    described = [describe(slack, file) for file in files]
    channel, thread_ts = args.get("channel_id") or args.get("channels"), args.get("thread_ts")
    if channel:
        slack.writable_channel(channel, archived="posting_to_channel_denied")
        message = new_message(slack, channel, thread_ts) | {"files": described}
        if args.get("initial_comment"):  # Slack ignores the blocks then.
            message |= content(slack, {"text": args["initial_comment"]})
        elif args.get("blocks"):
            message |= content(slack, {"blocks": args["blocks"]})
        slack.messages.append(message)
    for file in files:
        file.pending = False
    slack.uploads += [Upload(file.name, file.data, channel, thread_ts) for file in files]
    return {"files": described}


def _uploaded(slack: Workspace, id: str) -> File:
    file = slack.files.get(id)
    if file is None or not file.pending or not file.data:
        raise Refused("file_not_found", id)
    return file


def _mimetype(file: File) -> str:
    return mimetypes.guess_type(f"file{PurePosixPath(file.name).suffix}")[0] or "application/octet-stream"
