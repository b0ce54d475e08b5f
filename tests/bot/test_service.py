"""The service and the admin's commands, as an admin meets them."""

import json
import socket
from contextlib import closing
from http.client import HTTPConnection

import pytest
from typer.testing import CliRunner

from benchmarks.service.processes import wait
from benchmarks.service.rig import TRUTH, Rig
from bot.cli import app
from bot.service import serving
from core.errors import InputError
from tests.provider import error


@pytest.fixture
def rig(provider, monkeypatch):
    with Rig(provider.environment) as rig:
        for name, value in rig.environment.items():
            monkeypatch.setenv(name, value)
        yield rig


def ask(port, verb, path, body=None):
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request(verb, path, body)
        response = connection.getresponse()
        return response.status, response.read()


def doctor():
    done = CliRunner().invoke(app, ["doctor"], catch_exceptions=False)
    return done.exit_code, "\n".join(line for line in done.output.splitlines() if not line.startswith("ok"))


def test_every_mode_has_a_health_endpoint_and_only_http_takes_events(rig):
    for listen, unsigned in (("socket", 404), ("http", 401), (None, 404)):
        with serving(rig.jury, listen=listen, port=0) as service:
            status, body = ask(service.port, "GET", "/health")
            assert (status, json.loads(body)["database"]) == (200, True)
            assert ask(service.port, "POST", "/slack/events", "command=/optimize")[0] == unsigned
        assert rig.jury.agenda.heartbeats() == []


def test_a_taken_port_is_explained(rig):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="another --host or --port"):
        serving(rig.jury, listen="http", port=taken.getsockname()[1]).__enter__()


def test_a_refused_app_token_is_named(rig):
    rig.slack.app_token = "xapp-another"
    with pytest.raises(InputError, match="Set SLACK_APP_TOKEN"):
        serving(rig.jury, listen="socket").__enter__()


@pytest.mark.parametrize(("options", "name"), [([], "SLACK_APP_TOKEN"), (["--http"], "SLACK_SIGNING_SECRET")])
def test_missing_tokens_are_named(options, name):
    with pytest.raises(InputError, match=f"Set SLACK_BOT_TOKEN.*Set {name}"):
        CliRunner().invoke(app, ["serve", *options], catch_exceptions=False)


def test_sigterm_stores_every_reply_and_the_next_process_carries_on(rig, provider):
    provider.task_delay = 0.3
    process, id = rig.spawn("serve", cold=True).ready(), rig.start(rows=30, rounds=1, review="never")
    wait(lambda: rig.run(id).account.spent.calls > 5, every=0.01)
    process.terminate()
    assert process.exit_code() == 0
    assert [json.loads(line)["level"] for line in process.log.splitlines()] == ["info"] * 5, process.log
    assert not any(secret in process.log for secret in (*TRUTH, rig.slack.bot_token, "sk-simulated"))
    provider.task_delay = 0
    with serving(rig.jury, listen=None):
        wait(lambda: rig.run(id).is_over)
    calls = provider.calls()
    assert rig.run(id).account.spent.calls == calls["task"] + calls["optimizer"]
    labelled = [json.dumps(request) for request in provider.requests("task")]
    assert len(labelled) == len(set(labelled))


def test_the_doctor_passes_a_sound_install(rig):
    assert doctor() == (0, "")


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("SLACK_BOT_TOKEN", "", "Set SLACK_BOT_TOKEN"),
        ("SLACK_BOT_TOKEN", "xoxb-revoked", "(invalid_auth). Set SLACK_BOT_TOKEN"),
        ("SLACK_APP_TOKEN", "xapp-revoked", "(invalid_auth). Set SLACK_APP_TOKEN"),
        ("PROMPTJURY_DATABASE_URL", "sqlite:///no/such/folder.db", "unable to open database file"),
    ],
)
def test_the_doctor_names_a_wrong_setting(rig, monkeypatch, name, value, advice):
    monkeypatch.setenv(name, value)
    code, said = doctor()
    assert code == 1
    assert advice in said
    assert "revoked" not in said


def test_the_doctor_reports_every_fault_at_once(rig, provider, monkeypatch):
    rig.slack.scopes.remove("files:write")
    rig.slack.fail("apps.connections.open", "outage")
    monkeypatch.delenv("PROMPTJURY_PRICES")
    faults = {"task": error(401), "task-2": error(404), "optimizer": error(503), "embedding": error(404)}
    provider.fault = lambda request: faults[request["model"]]
    code, said = doctor()
    assert code == 1
    advice = ("lacks files:write", "not answering", "OPENAI_API_KEY", "retired", "503", "PRICES=task=", "Word vectors")
    assert [part for part in advice if part not in said] == []
