"""Errors, named for who must act. Each message is written for that person and says what to do."""

import logging


class JuryError(Exception):
    """Shown as it is, with no traceback."""


class InputError(JuryError):
    """The person must change a file, a prompt or a choice."""


class ProviderError(JuryError):
    """The operator must fix a key, an account or a model, or wait for the provider."""


class BudgetError(JuryError):
    """The next call would pass the run's budget."""


class DayCapError(JuryError):
    """The next call would pass the day's cap."""


class StoppedError(JuryError):
    """The run was paused, cancelled or taken over, so this worker must let go of it."""


class OutageError(ProviderError):
    """The provider keeps failing in a way that passes by itself."""


class StorageError(JuryError):
    """The operator must free the disk or bring the database back."""


def explain(error: Exception) -> str:
    """What to tell a person. An unexpected error's own words may quote a row, so it goes to the log instead."""
    if isinstance(error, JuryError):
        return str(error)
    logging.getLogger(__name__).error("An unexpected error", exc_info=error)
    return f"Something went wrong ({type(error).__name__}). The operator's log has the details."
