"""The operator's settings, from the environment or `.env`."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from core.errors import InputError
from core.spend import Price


def _listed(value: Any) -> Any:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


def _prices(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    pairs = (item.rpartition("=") for item in _listed(value))
    try:
        return {name: Price(*(abs(float(rate)) for rate in rates.split("/"))) for name, _, rates in pairs}
    except (TypeError, ValueError):
        raise ValueError("write it as NAME=IN/OUT, in USD for a million tokens") from None


Names = Annotated[list[str], NoDecode, BeforeValidator(_listed)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="PROMPTJURY_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        validate_by_name=True,
    )

    slack_bot_token: SecretStr | None = Field(None, validation_alias="SLACK_BOT_TOKEN")
    slack_app_token: SecretStr | None = Field(None, validation_alias="SLACK_APP_TOKEN")
    slack_signing_secret: SecretStr | None = Field(None, validation_alias="SLACK_SIGNING_SECRET")
    slack_api_url: str = "https://slack.com/api/"
    command: str = "/optimize"
    admins: Names = []
    channels: Names = []
    trusted_teams: Names = []

    openai_api_key: SecretStr | None = Field(None, validation_alias="OPENAI_API_KEY")
    openai_base_url: str | None = Field(None, validation_alias="OPENAI_BASE_URL")
    task_model: str | None = None
    task_base_url: str | None = None
    task_api_key: SecretStr | None = None
    optimizer_model: str | None = None
    optimizer_base_url: str | None = None
    optimizer_api_key: SecretStr | None = None
    embedding_model: str | None = None
    embedding_base_url: str | None = None
    embedding_api_key: SecretStr | None = None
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


def load_settings(**overrides: Any) -> Settings:
    try:
        return Settings(**overrides)
    except ValidationError as error:
        faults = (f"PROMPTJURY_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        raise InputError(f"A setting is wrong. {'; '.join(faults)}.") from None
