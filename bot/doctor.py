"""Checks an install, and says how to fix each fault. It sends each model a few words, and no rows."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from importlib.util import find_spec
from typing import Literal, NamedTuple

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.endpoints import EMBEDDED, models_for, offered_models
from bot.jobs.worker import is_alive
from bot.service import how_to_set
from bot.settings import Settings
from bot.slack import SCOPES
from core.errors import InputError, JuryError, ProviderError, StorageError
from core.models.caller import Caller
from core.models.dialect import find_dialect
from core.models.faults import PassingError
from core.models.model import Model, Reply, Request
from core.models.wire import send
from core.text import counted
from storage.agenda import Agenda
from storage.database import Database

LEAST_ROOM = 100_000_000


class Finding(NamedTuple):
    level: Literal["ok", "note", "fault"]
    subject: str
    text: str


class Note(JuryError):
    """Worth knowing, but runs work all the same."""


def examine(settings: Settings) -> Iterator[Finding]:
    for subject, check in _checks(settings):
        try:
            yield Finding("ok", subject, check())
        except JuryError as error:
            yield Finding("note" if isinstance(error, Note) else "fault", subject, str(error))


def _checks(settings: Settings) -> Iterator[tuple[str, Callable[[], str]]]:
    yield "Database", partial(_database, settings)
    yield "Bot token and scopes", partial(_bot_token, settings)
    yield "Connection to Slack", partial(_connection, settings)
    models = models_for(settings)
    for model in (*(models_for(settings, name).task for name in offered_models(settings)), models.optimizer):
        yield f"{model.role.capitalize()} model {model.name}", partial(_chat_model, model)
        yield f"Price of {model.name}", partial(_price, model)
    yield "Embedding model", partial(_embedding_model, models.embedding)


def _database(settings: Settings) -> str:
    with closing(Database(settings.database_url)) as database:
        workers = counted(sum(map(is_alive, Agenda(database).heartbeats())), "worker")
    if not database.is_sqlite:
        return f"PostgreSQL, {database.url.database} on {database.url.host or 'this machine'}. {workers} running."
    path = str(database.url.database)
    if (room := shutil.disk_usage(path).free) < LEAST_ROOM:
        raise StorageError(f"The disk of {path} has only {room // 10**6} MB left. Free some, or delete old runs.")
    return f"SQLite, at {path}. {workers} running."


def _bot_token(settings: Settings) -> str:
    if not settings.slack_bot_token:
        raise InputError(f"It is missing, so only the terminal works. {how_to_set('SLACK_BOT_TOKEN')}")
    answer = _ask_slack(settings, "auth.test", "SLACK_BOT_TOKEN")
    if not answer["bot_id"]:
        raise InputError(f"It is not a bot's token. {how_to_set('SLACK_BOT_TOKEN')}")
    if missing := sorted(set(SCOPES) - {scope.strip() for scope in answer["x-oauth-scopes"].split(",")}):
        raise InputError(f"The app lacks {', '.join(missing)}. Add that under OAuth & Permissions, and reinstall it.")
    return f"It is for the workspace {answer['team']}, and has all {len(SCOPES)} scopes."


def _connection(settings: Settings) -> str:
    if settings.slack_app_token:
        _ask_slack(settings, "apps.connections.open", "SLACK_APP_TOKEN")
        return "The app token works for Socket Mode."
    if settings.slack_signing_secret:
        raise Note("There is no app token, so use serve --http. Only a request from Slack can test the signing secret.")
    raise InputError(f"{how_to_set('SLACK_APP_TOKEN')} For serve --http, set SLACK_SIGNING_SECRET instead.")


def _ask_slack(settings: Settings, method: str, token: str) -> dict[str, str]:
    secret = getattr(settings, token.lower()).get_secret_value()
    try:
        answer = WebClient(secret, base_url=settings.slack_api_url, timeout=10).api_call(method)
    except SlackApiError as error:
        if getattr(error.response, "status_code", None) == 200 and error.response["error"]:
            raise InputError(f"Slack refused it ({error.response['error']}). {how_to_set(token)}") from None
        raise InputError("Slack is not answering. Try again later, and check PROMPTJURY_SLACK_API_URL.") from None
    except OSError:
        raise InputError("Slack cannot be reached. Check the network, and PROMPTJURY_SLACK_API_URL.") from None
    headers = {name.lower(): value for name, value in answer.headers.items()}
    return {key: answer.get(key) or headers.get(key, "") for key in ("bot_id", "team", "x-oauth-scopes")}


def _chat_model(model: Model) -> str:
    if model.endpoint != EMBEDDED:
        find_dialect(_Probe(), model, [{"role": "user", "content": "Reply with the word OK."}], 16)
        return "It answers."
    if not find_spec("xllamacpp"):
        raise InputError("No model is set up. Set OPENAI_API_KEY or OPENAI_BASE_URL, or install the extra local.")
    raise Note("It is the embedded model, which is slow and downloads on first use. OPENAI_API_KEY sets a hosted one.")


def _embedding_model(model: Model | None) -> str:
    if model is None:
        raise Note("There is none, so word vectors stand in. To use one, set PROMPTJURY_EMBEDDING_MODEL.")
    try:
        _Probe().ask(model, {"model": model.name, "input": ["OK"], "encoding_format": "float"})
    except ProviderError as error:
        raise Note(f"Word vectors stand in for it. {error}") from None
    return f"{model.name} answers."


def _price(model: Model) -> str:
    if model.price is None:
        raise Note(
            "It is unknown, so runs are capped in tokens and not in USD. "
            f"Set PROMPTJURY_PRICES={model.name}=IN/OUT, in USD for a million tokens."
        )
    return f"{model.price.input:g} USD in and {model.price.output:g} USD out, for a million tokens."


class _Probe(Caller):
    """Asks once, with no ledger: a stored reply would say nothing of today's key, and the database may be down."""

    def __init__(self) -> None:
        pass

    def ask(self, model: Model, request: Request, repeat: int = 0) -> Reply:
        try:
            return send(model, request)[0]
        except PassingError as error:
            raise ProviderError(f"Its server is not working: {error}. Check {model.url_setting}.") from None
