"""A strict stand-in for Slack on loopback. The tests and the demo run the real app against it."""

from bot.standin.delivery import Ack
from bot.standin.forms import FormError
from bot.standin.records import Refused
from bot.standin.standin import StandIn
from bot.standin.text import text_of

__all__ = ["Ack", "FormError", "Refused", "StandIn", "text_of"]
