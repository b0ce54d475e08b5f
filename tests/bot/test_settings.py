import re
from pathlib import Path

import pytest

from bot.settings import Settings, load_settings, variable
from core.errors import InputError
from core.spend import Price

ROOT = Path(__file__).parents[2]
NAMES = sorted(map(variable, Settings.model_fields))


def in_example():
    return re.findall(r"^#(\w+)=(.*)", (ROOT / ".env.example").read_text(encoding="utf-8"), re.M)


def in_docs():
    page = (ROOT / "docs/settings.md").read_text(encoding="utf-8").partition("\n## Models\n")[2]
    rows = re.findall(r"^\| (`.*?) \|(.*?)\|", page, re.M)
    return [(name, default.strip(" `")) for names, default in rows for name in re.findall(r"\w+", names)]


@pytest.mark.parametrize("listed", [in_example, in_docs])
def test_every_setting_is_listed_with_its_default(listed):
    defaults = load_settings()
    assert sorted(name for name, _ in listed()) == NAMES
    assert {name for name, value in listed() if value} == {variable(field) for field, value in defaults if value}
    Path(".env").write_text("\n".join(map("=".join, listed())))
    assert load_settings() == defaults


def test_dotenv_as_notepad_saves_it_and_the_environment_wins(monkeypatch):
    lines = ["OPENAI_API_KEY=' sk-1 '", "PROMPTJURY_ADMINS=U1, U2,", "PROMPTJURY_RUN_USD=2", "PROMPTJURY_DAY_USD=3"]
    Path(".env").write_bytes("\r\n".join([*lines, "PROMPTJURY_PRICES=org/m:8b=0.1/2, n = 0/0"]).encode("utf-8-sig"))
    monkeypatch.setenv("PROMPTJURY_DAY_USD", "7")
    settings = load_settings()
    assert settings.openai_api_key.get_secret_value() == "sk-1" and "sk-1" not in repr(settings)
    assert (settings.admins, settings.run_usd, settings.day_usd) == (["U1", "U2"], 2, 7)
    assert settings.prices == {"org/m:8b": Price(0.1, 2), "n": Price(0, 0)}


def test_dotenv_as_powershell_saves_it_is_explained():
    Path(".env").write_text("OPENAI_API_KEY=sk-1", encoding="utf-16")
    with pytest.raises(InputError, match="Save it as UTF-8"):
        load_settings()


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("PROMPTJURY_RUN_USD", "5 dollars", "number"),
        ("PROMPTJURY_DAY_USD", "inf", "finite"),
        ("PROMPTJURY_CALLS_IN_FLIGHT", "-3", "greater than 0"),
        ("PROMPTJURY_PRICES", "m=nan/1", "NAME=IN/OUT"),
        ("PROMPTJURY_PRICES", "m=0,1/0,5", "NAME=IN/OUT"),
        ("OPENAI_BASE_URL", "localhost:11434/v1", "http://"),
        ("PROMPTJURY_TASK_BASE_URL", "http://host:port/v1", "http://"),
        ("OPENAI_API_KEY", "“sk-secret”", "paste it again"),
    ],
)
def test_a_wrong_setting_is_named_and_not_repeated(name, value, advice, monkeypatch):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=f"wrong. {name}: .*{advice}") as caught:
        load_settings()
    assert value not in str(caught.value)
