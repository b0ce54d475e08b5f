"""One JSON object a line, with no key and no row text.

Any error or library message may quote a row, so the log takes only what is known to be safe:
our own messages, errors' types and places, and words that stand in a library's source.
"""

import json
import linecache
import logging
import re
import sys
import threading
import traceback
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any

from pydantic import SecretStr

from bot.settings import Settings
from core.errors import StorageError

OURS = ("bot", "core", "storage")
QUIET_SECONDS = 30


def configure(settings: Settings, worker: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(SafeJson(settings, worker))
    handler.addFilter(Unrepeated())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for name in OURS:
        logging.getLogger(name).setLevel(logging.INFO)
    sys.excepthook = lambda _, error, __: _log_uncaught(error)
    threading.excepthook = lambda caught: _log_uncaught(caught.exc_value)
    sys.unraisablehook = lambda caught: _log_uncaught(caught.exc_value)


class SafeJson(logging.Formatter):
    def __init__(self, settings: Settings, worker: str) -> None:
        super().__init__()
        secrets = (value.get_secret_value() for _, value in settings if isinstance(value, SecretStr))
        self._secrets = [secret for secret in secrets if len(secret) > 7]  # Shorter ones are dummies such as "none".
        self._worker = worker

    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "worker": self._worker,
            "source": f"{record.name}:{record.lineno}",
            "message": _message(record),
        }
        if record.exc_info and (error := record.exc_info[1]):
            entry["errors"] = [{"error": _named(cause), "at": _places(cause)} for cause in _chain(error)]
        line = json.dumps(entry)
        for secret in self._secrets:
            line = line.replace(json.dumps(secret)[1:-1], "[secret]")
        return line


class Unrepeated(logging.Filter):
    """A fault that lasts is met several times a second, and logged twice a minute."""

    def __init__(self) -> None:
        super().__init__()
        self._said: dict[tuple[str, str], float] = {}
        self._lock = threading.Lock()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.name == "slack_bolt.App" and "`token` will be unused" in str(record.msg):
            return False  # Bolt says this at each start, as it sees SLACK_BOT_TOKEN beside the client that we give it.
        if record.levelno < logging.WARNING:
            return True
        key = _message(record), _named(record.exc_info[1]) if record.exc_info and record.exc_info[1] else ""
        with self._lock:
            self._said = {said: at for said, at in self._said.items() if record.created - at < QUIET_SECONDS}
            is_news = key not in self._said
            self._said.setdefault(key, record.created)
        return is_news


def _message(record: logging.LogRecord) -> str:
    if record.name.partition(".")[0] in OURS and isinstance(record.args, tuple):
        args = tuple(_named(arg) if isinstance(arg, BaseException) else arg for arg in record.args)
        return str(record.msg) % args if args else str(record.msg)
    opening = re.split(r"[^A-Za-z' ,.-]", str(record.msg))[0].strip()
    in_source = opening and any(opening in line for line in linecache.getlines(record.pathname))
    return opening if in_source else f"A message from {record.funcName} is left out"


def _named(error: BaseException) -> str:
    name = type(error).__name__
    if isinstance(error, StorageError):
        return f"{name}: {error}"
    if isinstance(error, OSError) and error.errno:
        return f"{name}: errno {error.errno}"
    answer = getattr(getattr(error, "response", None), "data", None)  # Slack names its refusals with a code.
    code = str(answer.get("error")) if isinstance(answer, dict) else ""
    return f"{name}: {code}" if re.fullmatch(r"[a-z_]+", code) else name


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)


def _places(error: BaseException) -> list[str]:
    frames = traceback.extract_tb(error.__traceback__)
    return [f"{'/'.join(PurePath(frame.filename).parts[-2:])}:{frame.lineno} {frame.name}" for frame in frames]


def _log_uncaught(error: BaseException | None) -> None:
    logging.getLogger(__name__).error("An error was not caught", exc_info=error)
