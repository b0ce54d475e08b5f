"""The methods that say who is who and who is where."""

from bot.standin.records import BOT, BOT_USER, TEAM, Channel, Json, Refused
from bot.standin.workspace import Workspace

PAGE_SIZE = 100


def name_of(user: str) -> str:
    return {"U1": "You", BOT_USER: "Prompt Jury"}.get(user, f"Reviewer {user[1:]}")


def auth_test(slack: Workspace, args: Json) -> Json:
    bot = {"user": "promptjury", "user_id": BOT_USER, "bot_id": BOT}
    return {"url": slack.page_url, "team": "Stand-in", "team_id": TEAM} | bot


def conversation_info(slack: Workspace, args: Json) -> Json:
    channel = _readable(slack, args["channel"])
    described = {
        "id": channel.id,
        "name": channel.name,
        "is_private": channel.private,
        "is_member": channel.bot,
        "is_archived": channel.archived,
        "is_shared": channel.shared,
        "is_ext_shared": channel.shared,
    }
    return {"channel": described}


def conversation_members(slack: Workspace, args: Json) -> Json:
    channel = _readable(slack, args["channel"])
    members = [*channel.members, BOT_USER] if channel.bot else list(channel.members)
    start = int(args.get("cursor") or 0)
    end = start + min(int(args.get("limit") or PAGE_SIZE), PAGE_SIZE)  # Slack too may give fewer than asked.
    return {"members": members[start:end], "response_metadata": {"next_cursor": str(end) if members[end:] else ""}}


def user_info(slack: Workspace, args: Json) -> Json:
    user = args["user"]
    known = {BOT_USER, *slack.teams}.union(*(channel.members for channel in slack.channels.values()))
    if user not in known:
        raise Refused("user_not_found", user)
    name = name_of(user)
    identity = {"id": user, "team_id": slack.teams.get(user, TEAM), "is_bot": user == BOT_USER, "deleted": False}
    return {"user": identity | {"name": name, "real_name": name, "profile": {"display_name": name, "real_name": name}}}


def _readable(slack: Workspace, id: str) -> Channel:
    channel = slack.visible_channel(id)
    slack.use_scope("im:read" if id.startswith("D") else "groups:read" if channel.private else "channels:read")
    return channel
