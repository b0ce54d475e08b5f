"""What `run.py` decides. CI runs its real installs."""

import subprocess
import sys
from pathlib import Path

import pytest

import run


@pytest.fixture
def commands(monkeypatch, tmp_path):
    """The commands that it ran, in a project of two files."""
    ran, venv = [], tmp_path / ".venv"
    paths = {"ROOT": tmp_path, "VENV": venv, "PYTHON": venv / "python", "UNFINISHED": venv / "unfinished"}

    def succeeds(*command, quietly=False):
        venv.mkdir(exist_ok=True)
        paths["PYTHON"].touch()
        ran.append(" ".join(map(str, command)))
        return True

    for name, value in {**paths, "succeeds": succeeds, "hand_over": lambda command: ran.append(command)}.items():
        monkeypatch.setattr(run, name, value)
    monkeypatch.setenv("PROMPTJURY_STARTED_AS", "")  # So that what `main` sets is undone.
    for name in ("pyproject.toml", "constraints.txt"):
        Path(name).write_text("1")
    return ran


def installs(commands):
    return [command.split()[-1] for command in commands if " install " in command]


@pytest.mark.parametrize(
    ("dotenv", "needed"),
    [
        ("#OPENAI_API_KEY=k\nOPENAI_API_KEY=\nOPENAI_BASE_URL=''\n", True),
        ("\ufeffOPENAI_API_KEY=k\r\n", False),
        ('export OPENAI_BASE_URL = "http://host/v1"', False),
        ("PROMPTJURY_TASK_BASE_URL=http://host/v1", True),
        ("PROMPTJURY_TASK_BASE_URL=http://host/v1\nPROMPTJURY_OPTIMIZER_API_KEY=k", False),
    ],
)
def test_it_agrees_with_the_settings_on_the_embedded_model(dotenv, needed):
    from bot.endpoints import is_embedded, models_for
    from bot.settings import load_settings

    Path(".env").write_bytes(dotenv.encode())
    assert run.needs_embedded_model() == is_embedded(models_for(load_settings())) == needed


def test_it_installs_again_only_for_a_new_extra_or_new_pins(commands, monkeypatch):
    for arguments in (["demo"], ["test"], ["demo"], ["test", "-k", "a b"]):
        run.main(arguments)
    assert commands[-1][-2:] == ["-k", "a b"]
    monkeypatch.setenv("OPENAI_API_KEY", "k")
    run.main(["demo"])
    Path("constraints.txt").write_text("2")
    run.main(["demo"])
    assert installs(commands) == [".[local]", ".[dev]", "."]


def test_an_interrupted_install_is_begun_afresh(commands):
    run.main(["demo"])
    run.UNFINISHED.touch()
    commands.clear()
    run.main(["demo"])
    assert "--clear" in commands[1] and installs(commands) == [".[local]"] and not run.UNFINISHED.exists()


def test_an_install_by_an_older_python_is_begun_afresh(commands, monkeypatch):
    run.main(["demo"])
    Path("constraints.txt").write_text("2")
    monkeypatch.setattr(run, "OLDEST_PYTHON", (99, 0))
    record = run.succeeds

    def succeeds(program, *arguments, quietly=False):
        if program == run.PYTHON and arguments[0] == "-c":
            return subprocess.call([sys.executable, *arguments]) == 0
        return record(program, *arguments)

    monkeypatch.setattr(run, "succeeds", succeeds)
    commands.clear()
    run.main(["demo"])
    assert "--clear" in commands[1] and installs(commands) == [".[local]"]


def test_a_python_without_venv_is_explained(commands, monkeypatch):
    monkeypatch.setattr(run, "succeeds", lambda *command, quietly=False: False)
    with pytest.raises(SystemExit, match="apt install python3-venv"):
        run.main(["demo"])


def test_advice_names_the_command_that_was_typed(commands, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["my jury/run.py"])
    run.main(["list"])
    said = subprocess.check_output([sys.executable, "-m", "bot.cli", "list"], text=True)
    assert "'my jury/run.py' optimize FILE" in said
