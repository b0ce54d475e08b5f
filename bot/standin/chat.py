"""The chat.* methods, and answers through a response URL."""

from bot.standin.blocks import accept_blocks
from bot.standin.records import BOT, BOT_USER, Grant, Json, Refused
from bot.standin.text import pings_in_blocks, pings_in_text
from bot.standin.workspace import Workspace

RESPONSE_USES = 5
RESPONSE_SECONDS = 30 * 60


def post_message(slack: Workspace, args: Json) -> Json:
    channel = args["channel"]
    if channel.startswith("U"):  # A person's id stands for their conversation with the app.
        channel = slack.add_channel(f"DAPP{channel}", private=True, members=[channel]).id
    slack.writable_channel(channel)
    message = new_message(slack, channel, args.get("thread_ts")) | content(slack, args)
    slack.messages.append(message)
    return {"channel": channel, "ts": message["ts"], "message": as_sent(message)}


def update(slack: Workspace, args: Json) -> Json:
    slack.writable_channel(args["channel"], archived="is_inactive")
    message = slack.find_message(args["channel"], args["ts"])
    if message["user"] != BOT_USER:
        raise Refused("cant_update_message")
    if len(args.get("text") or "") > 4000:
        raise Refused("msg_too_long")
    message.update(content(slack, args))
    return {"channel": message["channel"], "ts": message["ts"], "text": message["text"], "message": as_sent(message)}


def post_ephemeral(slack: Workspace, args: Json) -> Json:
    channel = slack.writable_channel(args["channel"])
    if args["user"] not in channel.members:
        raise Refused("user_not_in_channel", args["user"])
    message = new_message(slack, channel.id, args.get("thread_ts")) | content(slack, args)
    slack.ephemerals.append(message | {"user": args["user"], "is_ephemeral": True})
    return {"message_ts": message["ts"]}


def get_permalink(slack: Workspace, args: Json) -> Json:
    channel = slack.visible_channel(args["channel"])
    message = slack.find_message(channel.id, args["message_ts"])
    return {"channel": channel.id, "permalink": f"{slack.page_url}#{message['thread_ts'] or message['ts']}"}


def use_response_url(slack: Workspace, key: str, body: Json) -> None:
    grant = slack.response_urls.get(key)
    if grant is None or grant.age > RESPONSE_SECONDS:
        raise Refused("expired_url")
    if grant.uses >= RESPONSE_USES:
        raise Refused("used_url")
    grant.uses += 1
    respond(slack, grant, body)


def respond(slack: Workspace, grant: Grant, body: Json) -> None:
    """Answer a command or click. This works in channels that the bot is not in."""
    clicked_ts = grant.clicked["ts"] if grant.clicked else None
    if clicked_ts and body.get("delete_original"):
        slack.delete_message(clicked_ts)
    elif clicked_ts and body.get("replace_original") is not False:
        for message in slack.messages + slack.ephemerals:
            if message["ts"] == clicked_ts:
                message.update(content(slack, body))
    else:
        message = new_message(slack, grant.channel, body.get("thread_ts")) | content(slack, body)
        if body.get("response_type") == "in_channel":
            slack.messages.append(message)
        else:
            slack.ephemerals.append(message | {"user": grant.user, "is_ephemeral": True})


def new_message(slack: Workspace, channel: str, thread_ts: str | None = None, user: str = BOT_USER) -> Json:
    place = {"channel": channel, "ts": slack.new_ts(), "thread_ts": thread_ts}
    return {"type": "message", "user": user, **place, "text": "", "blocks": [], "files": []}


def content(slack: Workspace, args: Json) -> Json:
    """The checked text and blocks of a message. Notes whom they would ping."""
    text, blocks = args.get("text") or "", accept_blocks(args.get("blocks") or [])
    if not text and not blocks:
        raise Refused("no_text")
    for image in (block["slack_file"]["id"] for block in blocks if block["type"] == "image"):
        if image not in slack.files or slack.files[image].pending:
            raise Refused("invalid_blocks", "invalid slack file")
    link_names = args.get("link_names") in (True, "1", "true")
    slack.pings += pings_in_text(text, links=args.get("parse") != "none", mentions=link_names)
    slack.pings += pings_in_blocks(blocks)
    return {"text": text[:40_000], "blocks": blocks} | ({"metadata": args["metadata"]} if "metadata" in args else {})


def as_sent(message: Json) -> Json:
    """The message as an app sees it: without its channel or empty fields."""
    fields = {key: value for key, value in message.items() if key == "text" or (value and key != "channel")}
    return fields | ({"bot_id": BOT} if message["user"] == BOT_USER else {})
