"""Errors, named for who must act. Each message is written for that person and says what to do."""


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
