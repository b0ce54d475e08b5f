"""The Slack face. Listeners change the database, and the publisher makes Slack show what it holds."""

from bot.slack.app import SCOPES, Slack

__all__ = ["SCOPES", "Slack"]
