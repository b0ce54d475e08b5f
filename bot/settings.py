"""The operator's settings, from the environment or `.env`."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from core.errors import InputError
from core.spend import Price


def _listed(value: Any) -> Any:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


def _prices(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    rate = r"\s*(\d+\.?\d*|\.\d+)\s*"
    entries = [re.fullmatch(rf"(.+?)\s*={rate}/{rate}", item) for item in _listed(value)]
    if not all(entries):
        raise ValueError("write it as NAME=IN/OUT, in USD for a million tokens")
    return {entry[1]: Price(float(entry[2]), float(entry[3])) for entry in entries if entry}


def _url(value: str) -> str:
    if not re.fullmatch(r"https?://(\S+@)?([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/\S*)?", value):
        raise ValueError("write a whole address that starts with http:// or https://")
    return value


def _key(value: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[ -~]+", key := value.get_secret_value().strip()):
        raise ValueError("it holds a character that no key has, such as a curly quote; paste it again")
    return SecretStr(key)


Names = Annotated[list[str], NoDecode, BeforeValidator(_listed)]
Url = Annotated[str, AfterValidator(_url)]
Key = Annotated[SecretStr, AfterValidator(_key)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        allow_inf_nan=False,
        env_prefix="PROMPTJURY_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        str_strip_whitespace=True,
        validate_by_name=True,
    )

    slack_bot_token: Key | None = Field(None, validation_alias="SLACK_BOT_TOKEN")
    slack_app_token: Key | None = Field(None, validation_alias="SLACK_APP_TOKEN")
    slack_signing_secret: Key | None = Field(None, validation_alias="SLACK_SIGNING_SECRET")
    slack_api_url: Url = "https://slack.com/api/"
    command: str = "/optimize"
    admins: Names = []
    channels: Names = []
    trusted_teams: Names = []

    openai_api_key: Key | None = Field(None, validation_alias="OPENAI_API_KEY")
    openai_base_url: Url | None = Field(None, validation_alias="OPENAI_BASE_URL")
    task_model: str | None = None
    task_base_url: Url | None = None
    task_api_key: Key | None = None
    optimizer_model: str | None = None
    optimizer_base_url: Url | None = None
    optimizer_api_key: Key | None = None
    embedding_model: str | None = None
    embedding_base_url: Url | None = None
    embedding_api_key: Key | None = None
    other_models: Names = []
    prices: Annotated[dict[str, Price], NoDecode, BeforeValidator(_prices)] = {}
    calls_in_flight: PositiveInt = 32
    timeout: PositiveFloat = 600

    run_usd: PositiveFloat = 5
    day_usd: PositiveFloat = 25
    run_tokens: PositiveInt = 10_000_000
    day_tokens: PositiveInt = 50_000_000

    database_url: str = "sqlite:///promptjury.db"
    card_hours: PositiveInt = 24
    retention_days: PositiveFloat | None = None


def variable(field: str) -> str:
    """A setting's name in the environment."""
    known = Settings.model_fields.get(field)
    return field.upper() if known is None or known.validation_alias else f"PROMPTJURY_{field.upper()}"


def load_settings(**overrides: Any) -> Settings:
    try:
        return Settings(**overrides)
    except ValidationError as error:
        faults = (f"{variable(str(f['loc'][0]))}: {f['msg'].removeprefix('Value error, ')}" for f in error.errors())
        raise InputError(f"A setting is wrong. {'; '.join(faults)}.") from None
    except OSError, UnicodeError:
        raise InputError("The file .env cannot be read. Save it as UTF-8, and check its permissions.") from None
