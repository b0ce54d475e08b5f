"""Runs llama.cpp's OpenAI-compatible server inside this process."""

import atexit
import os
import secrets
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from core.errors import ProviderError

CONTEXT_TOKENS = 8192
PROMPT_CACHE_MIB = 1024
HTTP_THREADS = 64
BATCH_TOKENS = 64  # Exit waits for the batch in hand, and a CPU gains little from larger ones.

# SmolLM3's own template adds today's date and a preamble, and obeys switches such as "/think" in the system message.
# This is what it gives with its switch for a verbatim system message, and with thinking off.
SMOLLM3_TEMPLATE = (
    "{% for message in messages %}"
    "{{ '<|im_start|>' + message.role + '\\n' }}"
    "{% if message.role == 'assistant' %}{{ '<think>\\n\\n</think>\\n' }}{% endif %}"
    "{{ message.content + '<|im_end|>\\n' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n<think>\\n\\n</think>\\n' }}{% endif %}"
)


@dataclass(frozen=True)
class Served:
    base_url: str
    api_key: str = field(repr=False)


_served: dict[str, Served] = {}
_servers: list[Any] = []  # A server stops when its last reference goes.
_locks: dict[str, threading.Lock] = {}


def serve(model: str, say: Callable[[str], None]) -> Served:
    """Start a model, once in each process. It is a hub repository, `repository:file-or-quant` or a GGUF file's path."""
    with _locks.setdefault(model, threading.Lock()):
        if model not in _served:
            try:
                import xllamacpp  # noqa: F401  # Fail before the download, not after it.

                from core.embedded.files import gguf_file
            except ImportError as error:
                raise ProviderError(
                    "The embedded model needs the extra `local`. Run `pip install '.[local]'` in Prompt Jury's folder, "
                    f"or set OPENAI_API_KEY or OPENAI_BASE_URL to use another model. ({error})"
                ) from error
            _served[model] = _start(gguf_file(model, say))
        return _served[model]


def _start(path: Path) -> Served:
    import xllamacpp

    key = secrets.token_urlsafe()
    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [key]
    params.ui = params.endpoint_slots = False
    params.n_parallel, params.n_ctx, params.n_threads_http = 1, CONTEXT_TOKENS, HTTP_THREADS
    params.n_batch = params.n_ubatch = BATCH_TOKENS
    params.cache_prompt, params.cache_ram_mib = True, PROMPT_CACHE_MIB
    params.enable_reasoning = 0
    params.default_template_kwargs = {"enable_thinking": "false"}
    params.verbosity = 0
    try:
        if _is_smollm3(path):
            params.chat_template = SMOLLM3_TEMPLATE
        server = xllamacpp.Server(params)
    except (OSError, RuntimeError) as error:
        raise ProviderError(
            f"Could not load {path}. Check that it is a whole GGUF file of a chat model that fits in memory. ({error})"
        ) from error
    _servers.append(server)
    return Served(f"{server.listening_address}/v1", key)


def _is_smollm3(path: Path) -> bool:
    # The architecture is a GGUF file's first field, and gguf's reader takes seconds to parse all the others.
    with path.open("rb") as file:
        return b"smollm3" in file.read(80)


@atexit.register
def _stop() -> None:
    """A server that is still busy when the process ends crashes it, and one with open requests never stops."""
    while _servers:
        _hang_up(_servers[-1].listening_address)
        _servers.pop()


def _hang_up(address: str) -> None:
    """Shut this process's sockets at an address. The server has no call to cancel requests, but drops broken ones."""
    for descriptor in Path("/dev/fd").glob("*"):
        with suppress(OSError):
            if descriptor.is_socket():
                with socket.socket(fileno=os.dup(int(descriptor.name))) as end:
                    if end.family == socket.AF_INET and address == "http://{}:{}".format(*end.getsockname()):
                        end.shutdown(socket.SHUT_RDWR)
