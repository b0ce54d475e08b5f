"""What each of a server's errors means. Its own words are never passed on, as they may quote the key or a row."""

import re
from collections.abc import Mapping

from core.errors import ProviderError
from core.models.model import Model, Reply

_OUT_OF_MONEY = re.compile(r"insufficient_quota|credit.balance.(exhausted|is too low)|_(spend|usage)_limit_exceeded")
_BAD_KEY = re.compile(r"invalid_api_key|API_KEY_INVALID|API key not valid")
_NO_MODEL = re.compile(r"model_(not_found|decommissioned)|not a valid model|invalid.model", re.I)
_TOO_LONG = re.compile(r"context[_ ](length|size|window)|(prompt|input) is too long|too many tokens|above_max_length")
_FILTERED = re.compile(r"content_filter|content_policy|invalid_prompt|flagged_input")
_TOPICS = re.compile(
    r"\b(temperature|max_tokens|max_completion_tokens|reasoning_effort|response_format|encoding_format|grammar|"
    r"(?:system|developer) (?:role|message)|roles must alternate|chat template)",
    re.I,
)


class RefusedError(ProviderError):
    """The server will not take the request as it is written, but might take other parameters."""


class PassingError(Exception):
    """Worth another try. A request that was `lost` in flight may have been billed."""

    def __init__(self, cause: str, *, lost: bool = False, wait: float | None = None) -> None:
        super().__init__(cause)
        self.lost, self.wait = lost, wait


def turned_down(model: Model, status: int, said: str, headers: Mapping[str, str]) -> Reply:
    """A reply with no answer if only this request's text is at fault. Any other fault is raised."""
    named = f"the {model.role} model {model.name}"
    if status == 402 or _OUT_OF_MONEY.search(said):
        raise ProviderError(f"The account behind {named} is out of money. Add credit at the provider, then resume.")
    if status in (408, 409, 429) or (status >= 500 and status != 501 and not _TOO_LONG.search(said)):
        raise PassingError(f"it answers with status {status}", wait=_retry_after(headers))
    if status in (404, 410) or _NO_MODEL.search(said):
        raise ProviderError(f"{missing(model.role, model.name)} {_replacing(model)}")
    if _FILTERED.search(said):
        return Reply(finish="withheld")
    if status in (401, 403) or _BAD_KEY.search(said):
        raise ProviderError(
            f"The provider refused the API key for {named}. Set a valid {model.key_setting}, restart and resume."
        )
    if status == 413 or _TOO_LONG.search(said):
        return Reply(finish="too long")
    topics = ", ".join(dict.fromkeys(topic.lower() for topic in _TOPICS.findall(said)))
    raise RefusedError(
        f"The provider refused a request to {named} with status {status}{f', about {topics}' if topics else ''}. "
        f"Check that {model.url_setting} is an OpenAI-compatible server, or choose another model."
    )


def missing(role: str, name: str) -> str:
    return f"The provider does not have the {role} model {name}; it may be retired."


def _replacing(model: Model) -> str:
    return (
        f"Check {model.url_setting}, and resume if the model is back. "
        f"Otherwise set PROMPTJURY_{model.role.upper()}_MODEL to another, restart and resume."
    )


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "")):
            return float(value) * seconds
    return None
