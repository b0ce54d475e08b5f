import json
import logging

import pytest
from slack_bolt import App, BoltRequest
from slack_bolt.authorization import AuthorizeResult
from slack_sdk import WebClient

from bot.logs import SafeJson, Unrepeated
from bot.settings import load_settings
from bot.standin import StandIn
from core.errors import InputError

ROW, KEY = "Dear Ada my card number is wrong", "sk-very-secret-key"
log = logging.getLogger("bot.somewhere")


@pytest.fixture
def written(caplog):
    formatter = SafeJson(load_settings(openai_api_key=KEY), "w1")
    return lambda: [json.loads(formatter.format(record)) for record in caplog.records]


def test_an_error_leaves_its_type_and_place_but_not_its_words(written):
    try:
        raise ValueError(ROW) from InputError(ROW)
    except ValueError as error:
        log.exception("Run %s met %s with %s", "r1", error, KEY)
    [entry] = written()
    assert entry["message"] == "Run r1 met ValueError with [secret]"
    assert [error["error"] for error in entry["errors"]] == ["ValueError", "InputError"]
    assert entry["errors"][0]["at"][0].startswith("bot/test_logs.py:")
    assert "Ada" not in str(entry)


def test_a_librarys_messages_keep_only_its_own_words(written):
    with StandIn([]) as slack:
        install = AuthorizeResult(enterprise_id=None, team_id="T1", bot_token="xoxb-1")
        client = WebClient(base_url=slack.api_url)
        app = App(client=client, authorize=lambda: install, signing_secret="s", process_before_response=True)
        app.command("/known")(lambda command: int(command["text"]))
        for command in ("/known", ROW):
            app.dispatch(BoltRequest(body={"command": command, "text": ROW, "team_id": "T1"}, mode="socket_mode"))
    assert len(written()) >= 2
    assert "Failed to run listener function" in str(written())
    assert "Ada" not in str(written())


def test_a_lasting_fault_is_logged_twice_a_minute():
    quiet = Unrepeated()
    faults = [{"name": "bot.x", "msg": "It failed", "levelno": logging.ERROR, "created": at} for at in range(60)]
    assert [fault["created"] for fault in faults if quiet.filter(logging.makeLogRecord(fault))] == [0, 30]
