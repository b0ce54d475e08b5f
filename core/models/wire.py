"""One request over the wire, and what each kind of answer or failure means."""

import json
import re
from typing import Any

import httpx2
import openai

from core.errors import ProviderError
from core.models.model import Model, Reply, Request
from core.spend import Spend
from core.text import clip

_OUT_OF_MONEY = re.compile(r"insufficient_quota|credit_balance_exhausted|_(spend|usage)_limit_exceeded")
_TOO_LONG = re.compile(r"context[_ ](length|size|window)|too long|too many tokens|maximum context", re.I)
_FILTERED = re.compile(r"content_filter|content_policy|invalid_prompt")


class RefusedError(ProviderError):
    """The server will not take the request as it is written, but might take other parameters."""


class PassingError(Exception):
    """Worth another try. A request that was `lost` in flight may have been billed."""

    def __init__(self, cause: str, *, lost: bool = False, wait: float | None = None) -> None:
        super().__init__(cause)
        self.lost, self.wait = lost, wait


def send(model: Model, request: Request) -> tuple[Reply, Spend | None]:
    """The reply and its cost, which is None where the server turned the request down."""
    path = "/embeddings" if model.role == "embedding" else "/chat/completions"
    try:
        # `post` sends the body as it is; `create` would spend milliseconds checking each message's type.
        body = model.client().post(path, body=request, cast_to=httpx2.Response).json()
    except openai.APIStatusError as error:
        return _turned_down(model, error), None
    except openai.APIConnectionError as error:
        unsent = isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)
        raise PassingError("it cannot be reached" if unsent else "its replies get lost", lost=not unsent) from None
    except ValueError:
        raise PassingError("it answers with something other than JSON") from None
    try:
        return _read(model, request, body)
    except (AttributeError, LookupError, TypeError, ValueError):
        raise PassingError("it answers with no completion") from None


def _read(model: Model, request: Request, body: dict[str, Any]) -> tuple[Reply, Spend]:
    if model.role == "embedding":
        reply = Reply(vectors=[item["embedding"] for item in sorted(body["data"], key=lambda d: d.get("index", 0))])
    else:
        choice = body["choices"][0]
        message, reason = choice["message"], choice.get("finish_reason")
        if reason == "error":
            raise ValueError(reason)
        reply = Reply(text=message.get("content") or "", finish="length" if reason == "length" else "stop")
        if reason == "content_filter" or message.get("refusal"):
            reply = Reply(finish="withheld")
        reply.thought = bool(message.get("reasoning") or message.get("reasoning_content") or "think>" in reply.text)
    usage = body.get("usage") or {}
    # A server that reports no usage is charged about what a tokenizer would count.
    reply.input_tokens = usage.get("prompt_tokens") or len(json.dumps(request, ensure_ascii=False).encode()) // 3
    reply.output_tokens = usage.get("completion_tokens") or len(reply.text.encode()) // 3
    reply.thought |= bool((usage.get("completion_tokens_details") or {}).get("reasoning_tokens"))
    cache = usage.get("prompt_tokens_details") or {}
    read, written = cache.get("cached_tokens") or 0, cache.get("cache_write_tokens") or 0
    return reply, model.cost(reply.input_tokens, reply.output_tokens, read, written)


def _turned_down(model: Model, error: openai.APIStatusError) -> Reply:
    status, said, role = error.status_code, error.response.text, f"the {model.role} model {model.name}"
    if status == 402 or _OUT_OF_MONEY.search(said):
        raise ProviderError(f"The account behind {role} is out of money. Add credit at the provider.") from None
    if status in (401, 403):
        raise ProviderError(f"The provider refused the API key for {role}. Set a valid OPENAI_API_KEY.") from None
    if status in (404, 410) or "model_not_found" in said:
        raise ProviderError(
            f"The provider does not have {role}; it may be retired. "
            f"Set PROMPTJURY_{model.role.upper()}_MODEL to a model that it has, and check OPENAI_BASE_URL."
        ) from None
    if status in (408, 409, 429) or (status >= 500 and status != 501):
        raise PassingError(f"it answers with status {status}", wait=_retry_after(error.response.headers)) from None
    if status == 413 or _TOO_LONG.search(said):
        return Reply(finish="too long")
    if _FILTERED.search(said):
        return Reply(finish="withheld")
    reason = str(error.body.get("message", said)) if isinstance(error.body, dict) else said
    if len(key := model.client().api_key) > 7:
        reason = reason.replace(key, "…")
    raise RefusedError(f"The provider refused a request to {role}: {clip(reason, 300)}") from None


def _retry_after(headers: httpx2.Headers) -> float | None:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "")):
            return float(value) * seconds
    return None
