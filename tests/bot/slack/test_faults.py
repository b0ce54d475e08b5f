import copy
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from slack_sdk import WebClient

from bot.slack.download import download
from bot.standin import files, text_of
from bot.standin.records import Response
from tests.bot.slack.kit import buttons


def tries(team, method):
    return sum(call.method == method for call in team.calls)


def test_messages_catch_up_after_each_kind_of_trouble(team, app):
    root = team.start(reviewers=[f"U{n}" for n in range(1, 10)])
    card, channel = team.card(root, 1), team.channels["C1"]
    troubles = [
        (lambda: team.fail("chat.update", times=99, retry_after=1), lambda: team.fail("chat.update", times=0)),
        (lambda: team.fail("chat.update", "outage", times=99), lambda: team.fail("chat.update", times=0)),
        (lambda: setattr(channel, "archived", True), lambda: setattr(channel, "archived", False)),
        (lambda: setattr(channel, "bot", False), lambda: setattr(channel, "bot", True)),
    ]
    for votes, (begin, end) in enumerate(troubles, 1):
        begin()
        before = tries(team, "chat.update")
        team.vote(card, "a", f"U{votes}")
        team.until(lambda before=before: tries(team, "chat.update") > before)
        assert f"{votes} of 9" not in text_of(card)
        end()
        team.shows(card, f"{votes} of 9 votes in")
    assert len(team.find(root, "Round 1 of")) == 1


def test_a_run_finishes_while_slack_is_down_and_is_shown_in_order_afterwards(team, app):
    root = team.start(review="never", usd="0.03")
    team.fail("*", "outage", times=10**6)
    team.until(lambda: app.run(root).is_over)
    team.fail("*", times=0)
    result = team.result(root)
    assert team.thread(root).index(result) == 0
    team.until(lambda: any(block["type"] == "image" for block in result["blocks"]))


def test_deleted_messages_come_back_and_a_doubled_card_shows_one_tally(team, app):
    root = team.start(reviewers=["U1", "U2", "U3"])
    team.delete_message(team.card(root, 1)["ts"])
    team.ask("status")
    card = team.card(root, 1)

    twin = copy.deepcopy(card) | {"ts": team.new_ts()}  # As after a crash between posting and recording it.
    team.messages.append(twin)
    team.vote(twin, "a")
    team.shows(card, "1 of 3 votes in")
    team.shows(twin, "1 of 3 votes in")

    run_id = team.run_id(root)
    team.delete_message(root["ts"])
    team.vote(card, "a", "U2")
    team.card(team.root(run_id), 2)


def test_a_repeated_delivery_does_nothing_twice(team, app):
    view = team.preview(reviewers=["U1", "U2", "U3"])
    team.submit()
    root = team.root(view["private_metadata"])
    team.redeliver()
    card = team.card(root, 1)
    team.vote(card, "a")
    early = team._last
    team.vote(card, "b")
    assert "Your vote for B is in" in text_of(team.told("U1", lambda: team.deliver(early)))
    team.send(card, "guidance", text="Be brief.")
    team.redeliver()
    run = app.run(root)
    assert (len(team.roots()), len(run.asks), [vote.choice for vote in run.open_card.votes]) == (1, 1, ["b"])


def test_a_dropped_socket_is_opened_again(team, stopped):
    stopped.start("socket")
    team.drop_sockets()
    team.until(lambda: tries(team, "apps.connections.open") == 2)
    team.wait_connected()
    assert "/optimize list" in team.ask("help")


def test_a_card_that_slack_refuses_is_shortened_and_not_dropped(team, app, monkeypatch):
    monkeypatch.setattr("bot.standin.blocks.MESSAGE_CHARACTERS", 3800)
    root = team.start()
    card = team.card(root, 1)
    assert team.refusals[0].error == "msg_blocks_too_long"
    assert "Validation macro-F1: A" in text_of(card)
    assert "vote_b" in buttons(card)
    team.said(root, "round-1-B.txt")


def test_a_workspace_that_refuses_files_still_gets_the_result(team, app):
    team.fail("files.getUploadURLExternal", "file_uploads_disabled", times=10**6)
    root = team.start(review="never", usd="0.03")
    team.said(root, "The chosen prompt\n")
    team.said(root, "settings refuse my files")
    team.fail("files.getUploadURLExternal", times=0)
    team.result(root)


@pytest.fixture
def elsewhere():
    """Another server, which notes the tokens that it is sent."""
    tokens = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            tokens.append(self.headers["Authorization"])
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"a,b")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", tokens


def test_a_redirect_away_from_slack_gets_no_token(team, elsewhere, monkeypatch):
    url, tokens = elsewhere
    monkeypatch.setattr(files, "download", lambda *_: Response(b"", 302, headers={"Location": url}))
    assert download(WebClient(team.bot_token, base_url=team.api_url), team.add_file("t.csv", b"a,b")) == b"a,b"
    assert tokens == [None]
