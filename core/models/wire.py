"""One request over the wire, and its reply and cost."""

import json
from typing import Any

lazy import httpx2
lazy import openai  # It takes longer to import than a preview takes to make.

from core.models.faults import PassingError, turned_down
from core.models.model import Model, Reply, Request, output_cap
from core.spend import Spend


def send(model: Model, request: Request) -> tuple[Reply, Spend | None]:
    """The reply and its cost, which is None where the server turned the request down."""
    response = _post(model, request)
    if not response.is_success:
        return turned_down(model, response.status_code, response.text, response.headers), None
    try:
        body = response.json()
        if error := body.get("error"):  # Routers report a failure that comes after their headers with status 200.
            code = error.get("code")
            return turned_down(model, code if isinstance(code, int) else 500, json.dumps(error), {}), None
        reply = _vectors(body) if model.role == "embedding" else _answer(body["choices"][0])
        return reply, _charge(model, request, reply, body.get("usage") or {})
    except AttributeError, LookupError, TypeError, ValueError:
        raise PassingError("it answers with no completion") from None


def _post(model: Model, request: Request) -> httpx2.Response:
    path = "/embeddings" if model.role == "embedding" else "/chat/completions"
    try:
        # `post` sends the body as it is; `create` would spend milliseconds checking each message's type.
        return model.client().post(path, body=request, cast_to=httpx2.Response)
    except openai.APIStatusError as error:
        return error.response
    except openai.APIConnectionError as error:
        unsent = isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
        raise PassingError("it cannot be reached" if unsent else "its replies get lost", lost=not unsent) from None


def _vectors(body: dict[str, Any]) -> Reply:
    return Reply(vectors=[item["embedding"] for item in sorted(body["data"], key=lambda item: item.get("index", 0))])


def _answer(choice: dict[str, Any]) -> Reply:
    message, reason = choice["message"], choice.get("finish_reason")
    if reason == "error":
        raise ValueError(reason)
    if reason == "content_filter" or message.get("refusal"):
        return Reply(finish="withheld")
    text = (message.get("content") or "").encode(errors="replace").decode()  # Half an emoji cannot be stored.
    thought = bool(message.get("reasoning") or message.get("reasoning_content") or "think>" in text)
    tokens = (choice.get("logprobs") or {}).get("content") or []
    return Reply(text=text, finish="length" if reason == "length" else "stop", thought=thought, tokens=tokens)


def _charge(model: Model, request: Request, reply: Reply, usage: dict[str, Any]) -> Spend:
    """Fills in the reply's tokens. A server that reports none is charged about what a tokenizer would count."""
    guess = output_cap(request) if reply.finish == "length" else len(reply.text.encode()) // 3
    reply.input_tokens = int(usage.get("prompt_tokens") or len(json.dumps(request, ensure_ascii=False).encode()) // 3)
    # Some servers bill reasoning that shows only in the total.
    unlisted = int(usage.get("total_tokens") or 0) - reply.input_tokens
    reply.output_tokens = max(int(usage.get("completion_tokens") or guess), unlisted)
    reply.thought |= bool((usage.get("completion_tokens_details") or {}).get("reasoning_tokens"))
    cache = usage.get("prompt_tokens_details") or {}
    read, written = cache.get("cached_tokens") or 0, cache.get("cache_write_tokens") or 0
    return model.cost(reply.input_tokens, reply.output_tokens, read, written)
