"""Moves an install to another database. The queue stays behind, as the sweep fills a new one from the tables."""

from contextlib import closing

from bot.jobs.worker import is_alive
from core.errors import InputError
from storage.agenda import Agenda
from storage.database import Database


def move_to(old_url: str, new_url: str) -> int:
    """Gives the number of runs."""
    with closing(Database(old_url, create=False)) as old, closing(Database(new_url)) as new:
        if old.url == new.url:
            raise InputError("That is the database in use. Give the new one, and change the setting afterwards.")
        if any(map(is_alive, Agenda(old).heartbeats())):
            raise InputError("The service is running, and its next votes would stay behind. Stop it, then move.")
        return old.copy_to(new)
