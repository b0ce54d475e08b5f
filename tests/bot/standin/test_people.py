from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest
from slack_sdk.errors import SlackApiError

from bot.standin import FormError, Refused, text_of
from tests.bot.standin.kit import actions, button, choice, field, modal, option, section

FORM = modal(
    field("seed", {"type": "plain_text_input", "max_length": 9}),
    field("file", {"type": "file_input"}, optional=True),
    field("model", choice("static_select", "small", "large", initial_option=option("small"))),
)


@pytest.fixture
def form(slack, app):
    @app.command("/optimize")
    def open_form(ack, client, body):
        client.views_open(trigger_id=body["trigger_id"], view=FORM)
        ack()


@pytest.fixture
def card(slack, client):
    blocks = [*[section("x" * 3000)] * 3, actions(button("vote", value="a"), choice("overflow", "pause"))]
    client.chat_postMessage(channel="C1", text="Card", blocks=blocks)
    return slack.messages[0]


def test_a_form_from_command_to_update(slack, app, form, either_way):
    seen = {}

    @app.view("form")
    def submitted(ack, client, view):
        seen.update(view["state"]["values"])
        ack(response_action="update", view=modal(section("Checking")))
        client.views_update(view_id=view["id"], view=modal(section("Preview")))

    slack.command("/optimize")
    for values in ({}, {"seed": "x" * 10}):
        with pytest.raises(FormError, match="seed"):
            slack.submit(**values)
    slack.submit(seed="Why?", file=[slack.add_file("rows.csv", b"a,b")])
    assert slack.wait(lambda: "Preview" in text_of(slack.modal()))
    assert seen["seed"]["value"]["value"] == "Why?"
    assert seen["file"]["value"]["files"][0]["name"] == "rows.csv"
    assert seen["model"]["static_select"]["selected_option"]["value"] == "small"


def test_acks_of_submissions_are_checked_and_applied(slack, app, form, over_socket):
    answers = []
    app.view("form")(lambda ack: ack(**answers.pop()))

    def submit(**answer):
        answers.append(answer)
        return slack.submit(seed="Why?")

    slack.command("/optimize")
    assert submit(response_action="errors", errors={"seed": "No."}).body["errors"] == {"seed": "No."}
    with pytest.raises(Refused, match="input blocks"):
        submit(response_action="errors", errors={"other": "No."})
    with pytest.raises(Refused, match="is empty"):
        submit(response_action="update", view=modal(section("")))
    submit(response_action="push", view=FORM)
    submit(response_action="push", view=FORM)
    with pytest.raises(Refused, match="push_limit_reached"):
        submit(response_action="push", view=FORM)
    submit()
    assert len(slack.modals["U1"]) == 2
    submit(response_action="clear")
    assert slack.modal() is None


def test_a_trigger_works_once_and_expires(slack, app, client, over_socket):
    app.command("/optimize")(lambda ack, body: ack(body["trigger_id"]))
    first, second = (slack.command("/optimize").body["text"] for _ in range(2))
    client.views_open(trigger_id=first, view=FORM)
    with pytest.raises(SlackApiError, match="exchanged_trigger_id"):
        client.views_open(trigger_id=first, view=FORM)
    slack.trigger_seconds = 0
    with pytest.raises(SlackApiError, match="expired_trigger_id"):
        client.views_open(trigger_id=second, view=FORM)


def test_a_response_url_works_five_times_even_in_a_dm(slack, app, over_socket):
    app.command("/optimize")(lambda ack, respond: ack(" ".join(str(respond("hi").status_code) for _ in range(6))))
    slack.command("/optimize", user="U2", channel="D1")
    assert [message["text"] for message in slack.ephemerals] == [*["hi"] * 5, "200 200 200 200 200 404"]
    assert {(message["user"], message["channel"]) for message in slack.ephemerals} == {("U2", "D1")}


def test_clicks(slack, app, card, either_way):
    @app.action("vote")
    def vote(ack, respond, body, action):
        respond(f"{action['value']} from {body['user']['team_id']}")
        ack()

    @app.action("overflow")
    def menu(ack, respond, action):
        respond(action["selected_option"]["value"], replace_original=False)
        ack()

    stale = deepcopy(card)
    slack.click(card, "vote", team="T2")
    assert text_of(card) == "a from T2"
    with pytest.raises(LookupError):
        slack.click(card, "vote")
    slack.click(stale, "overflow", value="pause")
    slack.redeliver()
    assert [message["text"] for message in slack.ephemerals] == ["pause", "pause"]


def test_shortcut_and_home(slack, app, either_way):
    @app.shortcut("from_file")
    def shortcut(ack, client, body):
        client.views_open(trigger_id=body["trigger_id"], view=modal(section(body["message"]["files"][0]["name"])))
        ack()

    @app.event("app_home_opened")
    def home(client, event):
        client.views_publish(user_id=event["user"], view={"type": "home", "blocks": [section("Runs")]})

    slack.shortcut("from_file", slack.share_file(slack.add_file("rows.csv", b"a,b")), user="U3")
    assert "rows.csv" in text_of(slack.modal("U3"))
    slack.open_home("U2")
    assert text_of(slack.wait(lambda: slack.home("U2"))) == "Runs"


def test_a_missing_ack_raises(slack, card, connect):
    with pytest.raises(ConnectionError):
        slack.click(card, "vote")
    connect()
    slack.ack_seconds = 0.05
    with pytest.raises(TimeoutError, match="did not acknowledge"):
        slack.click(card, "vote")


def test_a_wrong_signature_is_turned_away(slack, card, over_http):
    slack.signing_secret = "wrong"
    with pytest.raises(ConnectionError, match="401"):
        slack.click(card, "vote")


def test_connections_come_back_after_a_drop(slack, app, card, connect):
    app.action("vote")(lambda ack: ack())
    connect()
    connect()
    slack.drop_sockets()
    slack.wait_connected(2)
    assert [slack.click(card, "vote").body for _ in range(2)] == [{}, {}]


def test_no_click_of_a_burst_is_lost(slack, app, card, over_socket):
    voters = []

    @app.action("vote")
    def vote(ack, body):
        voters.append(body["user"]["id"])
        ack()

    people = [f"U{n}" for n in range(200)]
    with ThreadPoolExecutor(len(people)) as pool:
        list(pool.map(lambda user: slack.click(card, "vote", user), people))
    assert sorted(voters) == sorted(people)
