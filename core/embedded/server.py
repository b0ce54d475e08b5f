"""Starts llama.cpp's OpenAI-compatible server in a child process, which ends with this one however that ends."""

import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

from core.errors import ProviderError

SCRIPT = Path(__file__).with_name("llama.py")


@dataclass(frozen=True)
class Served:
    base_url: str
    api_key: str = field(repr=False)


_running: dict[str, tuple[Popen[str], Served]] = {}
_locks: dict[str, threading.Lock] = {}


def serve(model: str, say: Callable[[str], None]) -> Served:
    """Start a model, unless it is running. It is a hub repository, `repository:file-or-quant` or a GGUF file's path."""
    with _locks.setdefault(model, threading.Lock()):
        if model in _running and _running[model][0].poll() is not None:
            _running.pop(model)[0].communicate()
        if model not in _running:
            try:
                import xllamacpp  # noqa: F401  # Fail before the download, not after it.

                from core.embedded.files import gguf_file
            except ImportError as error:
                raise ProviderError(
                    "The embedded model needs the extra `local`. Run `pip install '.[local]'` in Prompt Jury's folder, "
                    f"or set OPENAI_API_KEY or OPENAI_BASE_URL to use another model. ({error})"
                ) from error
            _running[model] = _start(gguf_file(model, say))
        return _running[model][1]


def _start(path: Path) -> tuple[Popen[str], Served]:
    child = Popen([sys.executable, "-P", SCRIPT, path], stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True)
    assert child.stdout
    if not (ready := child.stdout.readline()):
        child.communicate()
        raise ProviderError(
            f"Could not load {path}. Check that it is a whole GGUF file of a chat model that fits in memory."
        )
    return child, Served(*ready.split())
