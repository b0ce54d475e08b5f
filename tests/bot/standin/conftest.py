import threading

import pytest
from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_bolt.adapter.wsgi import SlackRequestHandler
from slack_sdk import WebClient
from waitress import create_server

from bot.standin import StandIn

SCOPES = ["commands", "chat:write", "files:read", "files:write", "channels:read", "users:read"]


@pytest.fixture
def slack():
    with StandIn(SCOPES, example=("tickets.csv", b"text,label\nhello,greeting\n", "Which label?")) as slack:
        slack.ack_seconds = slack.trigger_seconds = 30
        yield slack


@pytest.fixture
def client(slack):
    return WebClient(slack.bot_token, base_url=slack.api_url)


@pytest.fixture
def app(slack, client):
    return App(client=client, signing_secret=slack.signing_secret)


@pytest.fixture
def connect(slack, app):
    """Opens one more Socket Mode connection."""
    handlers = []

    def connect():
        handlers.append(SocketModeHandler(app, slack.app_token))
        handlers[-1].connect()
        slack.wait_connected(len(handlers))

    yield connect
    for handler in handlers:  # Closing takes Bolt seconds, which no test needs to wait for.
        handler.client.auto_reconnect_enabled = False
        threading.Thread(target=handler.close, daemon=True).start()


@pytest.fixture
def over_socket(connect):
    connect()


@pytest.fixture
def over_http(slack, app):
    server = create_server(SlackRequestHandler(app), host="127.0.0.1", port=0)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    slack.deliver_to(f"http://127.0.0.1:{server.effective_port}/slack/events")
    yield
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(server.close)
    thread.join()


@pytest.fixture(params=["over_socket", "over_http"])
def either_way(request):
    request.getfixturevalue(request.param)
