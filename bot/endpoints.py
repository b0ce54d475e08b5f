"""Turns the operator's settings into models, each with its server, key and price."""

import sys
from functools import cache

lazy import openai

from bot.settings import Settings, variable
from core import embedded
from core.models.model import Model, Role
from core.search.lab import Models
from core.spend import Price, listed_price

OPENAI_URL = "https://api.openai.com/v1"
HOSTED: dict[Role, str] = {"task": "gpt-6-luna", "optimizer": "gpt-6.1-terra", "embedding": "text-embedding-3-small"}
EMBEDDED = "embedded"


def model_for(settings: Settings, role: Role, name: str | None = None) -> Model:
    name, timeout = name or getattr(settings, f"{role}_model"), settings.timeout
    url_setting, key_setting = _server_settings(settings, role)
    url, key = getattr(settings, url_setting), getattr(settings, key_setting)
    if not (url or key):
        local = name or embedded.DEFAULT_MODEL
        return Model(role, local, EMBEDDED, Price(0, 0), lambda: _embedded_client(local, timeout), takes_grammar=True)
    url = (url or OPENAI_URL).rstrip("/")
    if role == "optimizer" and url != OPENAI_URL:
        name = name or settings.task_model  # A server of one's own is unlikely to have the hosted default.
    name, secret = name or HOSTED[role], key.get_secret_value() if key else "none"
    return Model(
        role,
        name,
        url,
        settings.prices.get(name) or _listed(name, url),
        lambda: _client(url, secret, timeout),
        url_setting=variable(url_setting),
        key_setting=variable(key_setting),
    )


def _server_settings(settings: Settings, role: Role) -> tuple[str, str]:
    """The settings that hold a role's URL and key. The shared key goes only to the shared server."""
    url, key = f"{role}_base_url", f"{role}_api_key"
    if getattr(settings, url):
        return url, key
    if getattr(settings, key):
        return "openai_base_url", key
    if role == "embedding" and not settings.embedding_model:
        return _server_settings(settings, "optimizer")  # Unasked, feedback goes to no server but the one that wrote it.
    return "openai_base_url", "openai_api_key"


def models_for(settings: Settings, task_model: str | None = None) -> Models:
    embedding = model_for(settings, "embedding")
    task, optimizer = model_for(settings, "task", task_model), model_for(settings, "optimizer")
    return Models(task, optimizer, None if embedding.endpoint == EMBEDDED else embedding)


def offered_models(settings: Settings) -> list[str]:
    """The task models that people may choose from, the default first."""
    return list(dict.fromkeys([model_for(settings, "task").name, *settings.other_models]))


def is_priced(models: Models) -> bool:
    return models.task.price is not None and models.optimizer.price is not None


def is_free(models: Models) -> bool:
    return all(model.price == Price(0, 0) for model in (models.task, models.optimizer, models.embedding) if model)


def is_embedded(models: Models) -> bool:
    return EMBEDDED in (models.task.endpoint, models.optimizer.endpoint)


def warm_up(models: Models) -> None:
    """Fetch and load embedded models now, while the person can see the progress."""
    for model in (models.task, models.optimizer):
        model.client()


_listed = cache(listed_price)


@cache
def _client(url: str, key: str, timeout: float, *, direct: bool = False) -> openai.OpenAI:
    """A `direct` client ignores the system's proxy, which must not see what stays on this machine."""
    patience, http = openai.Timeout(timeout, connect=10), openai.DefaultHttpxClient(trust_env=False) if direct else None
    return openai.OpenAI(base_url=url, api_key=key, max_retries=0, timeout=patience, http_client=http)


def _embedded_client(name: str, timeout: float) -> openai.OpenAI:
    served = embedded.serve(name, lambda news: print(news, file=sys.stderr))
    return _client(served.base_url, served.api_key, timeout, direct=True)
