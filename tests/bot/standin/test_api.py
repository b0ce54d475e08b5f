from urllib.request import Request, urlopen

import pytest
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.standin import text_of
from tests.bot.standin.kit import actions, button, rich, section, span, table


def refusal(call, **args):
    with pytest.raises(SlackApiError) as raised:
        call(**args)
    return raised.value.response


def test_tokens_and_scopes(slack, client):
    assert client.auth_test().headers["x-oauth-scopes"].split(",") == slack.scopes
    assert refusal(WebClient("xoxb-wrong", base_url=slack.api_url).auth_test)["error"] == "invalid_auth"
    assert refusal(client.apps_connections_open, app_token=slack.bot_token)["error"] == "not_allowed_token_type"
    slack.add_channel("C2", private=True)
    assert refusal(client.conversations_info, channel="C2")["needed"] == "groups:read"
    assert client.conversations_info(channel="C1")["channel"]["is_member"]
    assert client.users_info(user="U2")["user"]["real_name"] == "Reviewer 2"
    assert slack.used_scopes == {"channels:read", "users:read"}
    assert slack.refusals[-1] == ("conversations.info", "missing_scope", "groups:read")


def test_channels_that_the_bot_cannot_post_in(slack, client):
    slack.add_channel("C2", bot=False)
    slack.add_channel("C3", private=True, bot=False)
    slack.add_channel("C4").archived = True
    errors = [refusal(client.chat_postMessage, channel=id, text="hi")["error"] for id in ("C2", "C3", "C4", "D1")]
    assert errors == ["not_in_channel", "channel_not_found", "is_archived", "channel_not_found"]
    assert refusal(client.chat_postEphemeral, channel="C1", user="U77", text="hi")["error"] == "user_not_in_channel"


def test_a_message_is_updated_until_it_is_deleted(slack, client):
    ts = client.chat_postMessage(channel="C1", text="fallback", blocks=[section("one")])["ts"]
    assert ts in client.chat_getPermalink(channel="C1", message_ts=ts)["permalink"]
    client.chat_update(channel="C1", ts=ts, text="two")
    assert text_of(slack.messages[0]) == "two"
    assert refusal(client.chat_update, channel="C1", ts=ts, text="x" * 4001)["error"] == "msg_too_long"
    slack.delete_message(ts)
    assert refusal(client.chat_update, channel="C1", ts=ts, text="three")["error"] == "message_not_found"


def test_members_come_in_pages(slack, client):
    people = [f"U{n}" for n in range(250)]
    slack.add_channel("C2", members=people)
    pages = [page["members"] for page in client.conversations_members(channel="C2", limit=1000)]
    assert len(pages) == 3
    assert [*page for page in pages] == [*people, "UBOT"]


def test_uploads(slack, client):
    client.files_upload_v2(channel="C1", thread_ts="1.2", filename="prompt.txt", content="é", initial_comment="Done")
    assert slack.uploads == [("prompt.txt", "é".encode(), "C1", "1.2")]
    assert text_of(slack.messages[0]) == "Done\nprompt.txt"
    assert refusal(client.files_getUploadURLExternal, filename="empty", length=0)["error"] == "missing_argument"
    slack.channels["C1"].bot = False
    assert refusal(client.files_upload_v2, channel="C1", filename="a", content="a")["error"] == "not_in_channel"


def test_a_download_without_the_token_is_a_login_page(slack, client):
    def download(token, **options):
        url = client.files_info(file=slack.add_file("rows.csv", b"a,b", **options))["file"]["url_private_download"]
        with urlopen(Request(url, headers={"Authorization": f"Bearer {token}"})) as response:
            return response.read()

    assert download(slack.bot_token) == b"a,b"
    assert download("wrong").startswith(b"<!DOCTYPE html>")
    assert download(slack.bot_token, login_page=True).startswith(b"<!DOCTYPE html>")


def test_faults_pass(slack, client):
    slack.fail("auth.test", retry_after=7)
    slack.fail("*", "outage")
    limited = refusal(client.auth_test)
    assert (limited.status_code, limited.headers["Retry-After"]) == (429, "7")
    assert refusal(client.auth_test).status_code == 503
    slack.fail("auth.test", "token_revoked")
    assert refusal(client.auth_test)["error"] == "token_revoked"
    assert client.auth_test()["ok"]


@pytest.mark.parametrize(
    ("message", "pings"),
    [
        ({"blocks": [section("<!channel> @here https://a.invalid")]}, ["<!channel>", "https://a.invalid", "@here"]),
        ({"blocks": [section("&lt;!channel&gt; @here <@U2>", verbatim=True)]}, ["<@U2>"]),
        ({"blocks": [section("<!date^1^{time}|soon>"), rich(span("<!here> @here")), table(["<@U2>"])]}, []),
        ({"blocks": [rich({"type": "broadcast", "range": "here"})]}, ["<!here>"]),
        ({"text": "@here www.a.invalid"}, ["www.a.invalid"]),
        ({"text": "@here www.a.invalid", "parse": "none", "link_names": True}, ["@here"]),
    ],
)
def test_pings(slack, client, message, pings):
    client.chat_postMessage(channel="C1", **{"text": "fallback"} | message)
    assert slack.pings == pings


def test_text_of_gives_what_a_reader_sees(slack, client):
    blocks = [section("a &lt; b"), rich(span("one "), span("word", "bold")), table(["x", "y"]), actions(button("Go"))]
    client.chat_postMessage(channel="C1", text="fallback", blocks=blocks)
    assert text_of(slack.messages[0]) == "a < b\none word\nx | y\nGo"
