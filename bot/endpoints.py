"""Turns the operator's settings into models, each with its server, key and price."""

import sys
from functools import cache
from typing import TYPE_CHECKING

from bot.settings import Settings
from core import embedded
from core.models.model import Model, Role
from core.search.lab import Models
from core.spend import Price, listed_price

if TYPE_CHECKING:
    from openai import OpenAI

OPENAI_URL = "https://api.openai.com/v1"
HOSTED: dict[Role, str] = {"task": "gpt-6-luna", "optimizer": "gpt-6.1-terra", "embedding": "text-embedding-3-small"}
EMBEDDED = "embedded"


def model_for(settings: Settings, role: Role, name: str | None = None) -> Model:
    name = name or getattr(settings, f"{role}_model")
    url, key = getattr(settings, f"{role}_base_url"), getattr(settings, f"{role}_api_key")
    if not url:  # The shared key goes only to the shared server.
        url, key = settings.openai_base_url, key or settings.openai_api_key
    timeout = settings.timeout
    if not (url or key):
        local = name or embedded.DEFAULT_MODEL
        return Model(role, local, EMBEDDED, Price(0, 0), lambda: _embedded_client(local, timeout), takes_grammar=True)
    if role == "optimizer" and url:
        name = name or settings.task_model  # A server of one's own is unlikely to have the hosted default.
    name, url = name or HOSTED[role], (url or OPENAI_URL).rstrip("/")
    secret = key.get_secret_value() if key else "none"
    return Model(role, name, url, settings.prices.get(name) or _listed(name), lambda: _client(url, secret, timeout))


def models_for(settings: Settings, task_model: str | None = None) -> Models:
    embedding = model_for(settings, "embedding")
    task, optimizer = model_for(settings, "task", task_model), model_for(settings, "optimizer")
    return Models(task, optimizer, None if embedding.endpoint == EMBEDDED else embedding)


def offered_models(settings: Settings) -> list[str]:
    """The task models that people may choose from, the default first."""
    return list(dict.fromkeys([model_for(settings, "task").name, *settings.other_models]))


def is_priced(models: Models) -> bool:
    return models.task.price is not None and models.optimizer.price is not None


def is_embedded(models: Models) -> bool:
    return EMBEDDED in (models.task.endpoint, models.optimizer.endpoint)


def warm_up(models: Models) -> None:
    """Fetch and load embedded models now, while the person can see the progress."""
    for model in (models.task, models.optimizer):
        model.client()


_listed = cache(listed_price)


@cache
def _client(url: str, key: str, timeout: float) -> "OpenAI":
    import openai

    return openai.OpenAI(base_url=url, api_key=key, max_retries=0, timeout=openai.Timeout(timeout, connect=10))


def _embedded_client(name: str, timeout: float) -> "OpenAI":
    served = embedded.serve(name, lambda news: print(news, file=sys.stderr))
    return _client(served.base_url, served.api_key, timeout)
