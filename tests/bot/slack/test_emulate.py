"""One flow against Vercel's `emulate`, a Slack Web API that was written elsewhere."""

import json
import shutil
import subprocess
import time
from contextlib import closing
from urllib.request import Request, urlopen

import pytest
from slack_sdk import WebClient

from bot.runs.jury import Jury
from bot.service import serving
from bot.settings import load_settings
from bot.slack import SCOPES
from bot.standin import text_of
from bot.standin.delivery import Envelope, post_signed
from tests.bot.slack.kit import FEW_TICKETS, SEED, buttons, inputs
from tests.databases import free_port
from tests.waiting import until

BOT, PERSON, SECRET = "xoxb-emulated", "xoxp-emulated", "signing-secret"


@pytest.fixture
def api_url(tmp_path):
    if not (emulate := shutil.which("emulate")):
        pytest.skip("npm's emulate is not on the PATH; .ci/run installs it")
    person = ["channels:read", "channels:history", "files:read", "files:write"]
    tokens = [{"token": BOT, "user": "member", "scopes": SCOPES}, {"token": PERSON, "user": "member", "scopes": person}]
    seed = {"strict_scopes": True, "users": [{"name": "member"}], "channels": [{"name": "labels"}], "tokens": tokens}
    (tmp_path / "seed.json").write_text(json.dumps({"slack": seed}))
    port = free_port()
    options = ["--service", "slack", "--host", "127.0.0.1", "--port", str(port), "--seed", "seed.json"]
    with subprocess.Popen([emulate, "start", *options], cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        try:
            url = f"http://localhost:{port}/api/"  # The name by which it gives out its files.
            until(lambda: WebClient(BOT, base_url=url).auth_test())
            yield url
        finally:
            process.kill()


@pytest.fixture
def views(monkeypatch):
    """Each view as the emulator stored it."""
    stored, call = [], WebClient.api_call

    def noting(client, method, **options):
        response = call(client, method, **options)
        if method in ("views.open", "views.update"):
            stored.append(response["view"])
        return response

    monkeypatch.setattr(WebClient, "api_call", noting)
    return stored


def test_a_run_from_the_command_to_its_files(api_url, views, provider):
    person = WebClient(PERSON, base_url=api_url)
    who = person.auth_test()
    channel = next(c["id"] for c in person.conversations_list()["channels"] if c["name"] == "labels")
    [file] = person.files_upload_v2(content=FEW_TICKETS, filename="tickets.csv", channel=channel)["files"]
    jury = Jury(load_settings(SLACK_BOT_TOKEN=BOT, SLACK_SIGNING_SECRET=SECRET, slack_api_url=api_url))

    def send(kind, payload):
        url = f"http://127.0.0.1:{service.port}/slack/events"
        people = {"team": {"id": who["team_id"]}, "user": {"id": who["user_id"]}} if kind == "interactive" else {}
        return post_signed(url, SECRET, Envelope(kind, payload | people), 60)

    def submit(view, **given):
        def state(id, element):
            chosen = {
                f"selected_{key[8:]}": value for key, value in element.items() if key.startswith("initial_option")
            }
            return {id: given.get(id, chosen)}

        values = {id: state(id, element) for id, element in inputs(view).items()}
        assert "errors" not in send(
            "interactive", {"type": "view_submission", "view": view | {"state": {"values": values}}}
        )

    def click(message, action_id):
        action = buttons(message)[action_id] | {"block_id": "b", "action_ts": str(time.time())}
        place = {"channel": {"id": channel}, "container": {"type": "message", "message_ts": message["ts"]}}
        send("interactive", {"type": "block_actions", "actions": [action], **place})

    def find(text, thread=None):
        page = (
            person.conversations_replies(channel=channel, ts=thread)
            if thread
            else person.conversations_history(channel=channel)
        )
        return next((message for message in page["messages"] if text in text_of(message)), None)

    with closing(jury), serving(jury, listen="http", port=0) as service:
        command = {
            "command": "/optimize",
            "text": "",
            "team_id": who["team_id"],
            "user_id": who["user_id"],
            "channel_id": channel,
        }

        def form():
            trigger = person.api_call("views.generateTriggerId", json={"user_id": who["user_id"]})["trigger_id"]
            send("slash_commands", command | {"trigger_id": trigger})
            time.sleep(1)  # On a busy machine the trigger may expire, and the person types the command again.
            return views and views[0]

        submit(until(form), file={"files": [file]}, seed={"value": SEED})
        submit(until(lambda: next((view for view in views if view["callback_id"] == "preview"), None)))
        root = until(lambda: find("Optimizing a prompt for"))
        click(until(lambda: find("Round 1 of 5: which", root["ts"])), "vote_b")
        until(lambda: find("The team chose B", root["ts"]))
        click(root, "finish")
        until(lambda: find("95% interval", root["ts"]))
        shared = until(lambda: find("prompt.json", root["ts"]))["files"]
        [run] = jury.runs.newest()

    url = next(file["url_private"] for file in shared if file["name"] == "prompt.json")
    with urlopen(Request(url, headers={"Authorization": f"Bearer {PERSON}"})) as download:
        assert json.load(download)["messages"] == run.result.messages
