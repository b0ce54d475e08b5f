import pytest

from bot.endpoints import EMBEDDED, OPENAI_URL, is_embedded, is_priced, model_for, models_for, offered_models
from bot.settings import load_settings
from core.embedded import DEFAULT_MODEL, Served
from core.models.wire import send
from core.spend import Price
from tests.provider import Provider

SHARED, OWN = "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"  # Never called.


def roles(**settings):
    models = models_for(load_settings(**settings))
    return models.task, models.optimizer, models.embedding


def test_a_key_alone_gives_the_hosted_defaults_with_their_prices():
    assert [(m.name, m.endpoint, m.price.input, m.price.output) for m in roles(openai_api_key="k")] == [
        ("gpt-6-luna", OPENAI_URL, 0.1, 0.5),
        ("gpt-6.1-terra", OPENAI_URL, 1, 5),
        ("text-embedding-3-small", OPENAI_URL, 0.02, 0),
    ]


def test_nothing_set_gives_the_embedded_model():
    task, optimizer, embedding = roles()
    assert {(task.name, task.endpoint), (optimizer.name, optimizer.endpoint)} == {(DEFAULT_MODEL, EMBEDDED)}
    assert embedding is None and is_embedded(models_for(load_settings(task_base_url=OWN)))


@pytest.mark.parametrize(("url", "name"), [(SHARED, "mine"), (f"{OPENAI_URL}/", "gpt-6.1-terra")])
def test_on_another_server_the_task_model_also_writes(url, name):
    assert roles(openai_base_url=url, task_model="mine")[1].name == name


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [(SHARED, "shared")] * 3),
        ({"task_base_url": OWN}, [(OWN, "none"), (SHARED, "shared"), (SHARED, "shared")]),
        ({"task_api_key": "own"}, [(SHARED, "own"), (SHARED, "shared"), (SHARED, "shared")]),
        ({"optimizer_base_url": OWN, "optimizer_api_key": "own"}, [(SHARED, "shared"), (OWN, "own"), (OWN, "own")]),
        ({"optimizer_base_url": OWN, "embedding_model": "e"}, [(SHARED, "shared"), (OWN, "none"), (SHARED, "shared")]),
    ],
)
def test_a_key_goes_only_to_its_own_server(settings, expected, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "shared")  # Where the client would look for it by itself.
    clients = [model.client() for model in roles(openai_base_url=SHARED, **settings)]
    assert [(str(client.base_url).rstrip("/"), client.api_key) for client in clients] == expected


def test_errors_can_name_the_settings_in_use():
    task, optimizer, _ = roles(openai_api_key="k", task_base_url=OWN)
    assert (task.url_setting, task.key_setting) == ("PROMPTJURY_TASK_BASE_URL", "PROMPTJURY_TASK_API_KEY")
    assert (optimizer.url_setting, optimizer.key_setting) == ("OPENAI_BASE_URL", "OPENAI_API_KEY")


def test_rows_for_the_embedded_model_pass_no_proxy(monkeypatch):
    with Provider({"row": "a"}) as embedded, Provider({"row": "a"}) as proxy:
        monkeypatch.setattr("core.embedded.serve", lambda name, say: Served(embedded.url, "key"))
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        send(model_for(load_settings(), "task"), {"model": "m", "messages": [{"role": "user", "content": "row"}]})
    assert (len(embedded.answered), len(proxy.answered)) == (1, 0)


def test_an_unknown_price_is_never_zero_and_the_operators_price_wins():
    unknown = models_for(load_settings(openai_api_key="k", task_model="our-own-model"))
    assert unknown.task.price is None and not is_priced(unknown)
    assert roles(openai_api_key="k", prices="gpt-6-luna=0/2")[0].price == Price(0, 2)


def test_the_default_model_is_offered_first_and_once():
    assert offered_models(load_settings(task_model="b", other_models="a,b")) == ["b", "a"]
