"""Who may do what. A payload only names a run; the run's own workspace, channel and people decide."""

import math
from typing import Literal

from bot.slack.visit import Visit
from core.errors import InputError
from storage.tables import Run

Right = Literal["see", "vote", "steer", "own"]


def run_for(visit: Visit, right: Right, run_id: str | None = None) -> Run:
    run_id = run_id or visit.target[0]
    run = visit.jury.runs.get(run_id)
    if not (run.workspace == visit.team == visit.desk.workspace and run.channel and _is_in(visit, run.channel)):
        raise InputError(f"There is no run {run_id} in this channel.")
    reviewers = run.setup.reviewers
    if right == "see" or (right == "vote" and visit.user in reviewers):
        return run
    _check_insider(visit)
    in_charge = visit.user in (run.owner, *visit.jury.settings.admins)
    if right == "own" and not in_charge:
        raise InputError("Only the person who started this run, or an admin of Prompt Jury, can do that.")
    if right == "steer" and reviewers and not in_charge and visit.user not in reviewers:
        raise InputError("Only this run's owner and reviewers can do that.")
    return run


def check_may_start(visit: Visit, channel: str) -> None:
    _check_insider(visit)
    name = visit.body.get("channel_name") or (visit.body.get("channel") or {}).get("name") or ""
    if channel.startswith("D") or name == "directmessage" or name.startswith("mpdm-"):
        raise InputError(
            "A run needs a channel, so that your team can vote in its thread. "
            f"Invite me to one with /invite @Prompt Jury, then type {visit.jury.settings.command} there."
        )
    if (allowed := visit.jury.settings.channels) and channel not in allowed:
        raise InputError("The operator has limited Prompt Jury to certain channels, and this is not one of them.")


def _check_insider(visit: Visit) -> None:
    if visit.own_team not in (visit.desk.workspace, *visit.jury.settings.trusted_teams):
        raise InputError("Only people from the organisation that installed Prompt Jury can do that.")


def _is_in(visit: Visit, channel: str) -> bool:
    if visit.channel:
        return visit.channel == channel
    # A form names no channel. The list that was fetched when it opened spares its ack a call to Slack.
    return any(visit.user in visit.desk.members(channel, max_age) for max_age in (math.inf, 0))
