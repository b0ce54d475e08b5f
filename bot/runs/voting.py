"""Cards open, take votes, remind and close."""

import time
from collections import Counter
from datetime import datetime

from bot.runs.jury import Jury
from core.errors import InputError
from core.search.card import Card
from core.search.steering import Choice
from core.text import clip, counted
from storage.tables import Poll, Run, Vote

REASONS = ("performance", "readability", "quality of the explanations", "fit to the team's intent")
CHOICES: dict[Choice, str] = {"a": "A", "b": "B", "neither": "Neither"}
SILENT_CARDS = 2
SILENCE = "Nobody voted on the last two cards. Resume when someone can, or finish now."


def open_card(jury: Jury, run: Run, card: Card, promotes: bool) -> None:
    poll = Poll(round=card.round, card=card, promotes=promotes, votes=[])
    run.cards.append(poll)
    run.state = "waiting"
    set_deadline(jury, run, poll)


def set_deadline(jury: Jury, run: Run, poll: Poll) -> None:
    if run.channel:  # In the terminal, a card waits for as long as its one reviewer likes.
        now, hours = time.time(), jury.settings.card_hours
        poll.closes_at = working_hours_after(now, hours)
        poll.remind_at = working_hours_after(now, hours * 2 / 3) if poll.reminded is None else None


def working_hours_after(moment: float, hours: float) -> float:
    """Saturday and Sunday, by the server's clock, do not count."""
    while hours > 0:
        moment += min(hours, 1) * 3600
        hours -= min(hours, 1) * (datetime.fromtimestamp(moment).weekday() < 5)
    return moment


def vote(jury: Jury, run_id: str, round: int, voter: str, choice: Choice, at: float | None = None) -> Poll:
    """The vote is committed when this returns. A person's latest click stands, whichever arrives last."""
    at = at or time.time()
    with jury.runs.editing(run_id) as run:
        poll, reviewers = card_of(run, round), run.setup.reviewers
        if poll.closed_at is not None:
            raise InputError(f"This card is closed. {decision(run, poll)}")
        if reviewers and voter not in reviewers:
            raise InputError("Only this run's reviewers can vote on it.")
        own = next((vote for vote in poll.votes if vote.voter == voter), None)
        if own is None:
            poll.votes.append(Vote(voter=voter, choice=choice, reason="", cast_at=at))
        elif at >= own.cast_at:
            own.choice, own.reason, own.cast_at = choice, own.reason * (own.choice == choice), at
        agreeing = sum(vote.choice == choice for vote in poll.votes)
        if agreeing > len(reviewers) / 2 or len(poll.votes) == len(reviewers):
            close(run, poll)
    return poll


def give_reason(jury: Jury, run_id: str, round: int, voter: str, reason: str) -> None:
    with jury.runs.editing(run_id) as run:
        own = next((vote for vote in card_of(run, round).votes if vote.voter == voter), None)
        if own is None:
            raise InputError("Vote first, then give your reason.")
        own.reason = clip(reason.strip(), 1000)


def close(run: Run, poll: Poll) -> None:
    """The choice with most votes wins. A tie, or no vote, leaves it to the promotion rule."""
    ranked = Counter(vote.choice for vote in poll.votes).most_common()
    leaders = [choice for choice, votes in ranked if votes == ranked[0][1]]
    if set(leaders) == {"a", "neither"}:  # Both keep the champion, so the scores must not hand it to B.
        leaders = ["a"]
    poll.choice, poll.closed_at = leaders[0] if len(leaders) == 1 else None, time.time()
    run.state = "searching"


def keep_time(jury: Jury, run_id: str, now: float) -> None:
    """Close the open card if it is past its deadline, or send its one reminder."""
    posted = {post.key for post in jury.agenda.posts(run_id)}
    with jury.runs.editing(run_id) as run:
        if (poll := run.open_card) is None or run.paused:
            return
        if posted and card_key(poll.round) not in posted:  # Nobody has seen it yet.
            set_deadline(jury, run, poll)
        elif poll.closes_at and poll.closes_at <= now:
            close(run, poll)
            last = run.cards[-SILENT_CARDS:]
            if len(last) == SILENT_CARDS and not any(card.votes for card in last):
                run.paused = SILENCE
        elif poll.remind_at and poll.remind_at <= now:
            poll.remind_at, poll.reminded = None, awaited(run, poll)


def card_key(round: int) -> str:
    """Names a card among a run's posts."""
    return f"card:{round}"


def voters(run: Run) -> tuple[str, ...]:
    """Whom a card calls on."""
    return run.setup.reviewers or (run.owner,)


def awaited(run: Run, poll: Poll) -> list[str]:
    voted = {vote.voter for vote in poll.votes}
    return [person for person in voters(run) if person not in voted]


def card_of(run: Run, round: int) -> Poll:
    for poll in run.cards:
        if poll.round == round:
            return poll
    raise InputError(f"Run {run.id} has no card for round {round}.")


def tally(run: Run, poll: Poll) -> str:
    """Says nothing of who voted for what."""
    reviewers = len(run.setup.reviewers)
    return f"{len(poll.votes)} of {counted(reviewers, 'vote')} in." if reviewers else "The first vote decides."


def decision(run: Run, poll: Poll) -> str:
    if poll.choice == "neither":
        return "The team chose neither: A stays the champion, and the search looks elsewhere."
    if poll.choice:
        return f"The team chose {CHOICES[poll.choice]}."
    if run.state == "cancelled" and poll is run.cards[-1]:
        return "The run was cancelled."
    cause = "The vote was tied" if poll.votes else "Nobody voted"
    if poll.promotes:
        return f"{cause}, so the scores decided: B wins, as it also leads on rows that did not pick it."
    return f"{cause}, so the scores decided: A stays, as B has not earned its place without a vote."


def reasons(run: Run) -> list[str]:
    """The reasons given on closed cards, as notes for the optimizer."""
    verbs = {"a": "kept the old prompt", "b": "preferred the new prompt", "neither": "liked neither prompt"}
    return [
        f"In round {poll.round} a reviewer {verbs[vote.choice]}. Their reason: {vote.reason}"
        for poll in run.cards
        for vote in poll.votes
        if vote.reason and poll.closed_at is not None
    ]
