"""A script that runs llama.cpp's server for a GGUF file, prints its address and key, and ends when its input does."""

import os
import secrets
import signal
import sys
from pathlib import Path

import xllamacpp

CONTEXT_TOKENS = 8192
PROMPT_CACHE_MIB = 1024
HTTP_THREADS = 64
BATCH_TOKENS = 64  # A CPU gains little from larger batches.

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


def parameters(path: Path, key: str) -> xllamacpp.CommonParams:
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
    if is_smollm3(path):
        params.chat_template = SMOLLM3_TEMPLATE
    return params


def is_smollm3(path: Path) -> bool:
    # The architecture is a GGUF file's first field, and gguf's reader takes seconds to parse all the others.
    with path.open("rb") as file:
        return b"smollm3" in file.read(80)


def main() -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)  # The parent gets them too, and may first wait for its calls.
    key = secrets.token_urlsafe()
    server = xllamacpp.Server(parameters(Path(sys.argv[1]), key))
    print(f"{server.listening_address}/v1 {key}", flush=True)
    sys.stdin.read()
    os._exit(0)  # In an orderly exit, a busy server hangs or crashes.


if __name__ == "__main__":
    main()
