import io

import pytest
from matplotlib.image import imsave
from playwright.sync_api import expect

from tests.bot.standin.kit import actions, button, choice, field, modal, option, plain, rich, section, span, table
from tests.browser import browser  # noqa: F401

MARKUP = "<img src=x onerror=alert(1)> *not bold*"
INPUTS = [
    field("file", {"type": "file_input", "max_files": 1}, hint=plain("A table with a text and a label.")),
    field("seed", {"type": "plain_text_input", "multiline": True}),
    field("budget", {"type": "number_input", "is_decimal_allowed": True, "initial_value": "5"}),
    field("model", choice("static_select", "small", "large", initial_option=option("small"))),
    field("review", choice("radio_buttons", "always", "never", initial_option=option("always"))),
    field("extras", choice("checkboxes", "chart", "report"), optional=True),
    field("columns", choice("multi_static_select", "subject", "body"), optional=True),
    field("reviewers", {"type": "multi_users_select", "initial_users": ["U1"]}, optional=True),
]
CONFIRM = {"title": plain("Stop?"), "text": plain("It cannot go on."), "confirm": plain("Yes"), "deny": plain("No")}
CARD = [
    {"type": "header", "text": plain("Round 2 of 5: which prompt is better?")},
    table([" ", "A (champion)", "B (challenger)"], ["macro-F1, 120 validation rows", "0.71", "0.78"]),
    section("*B fixes 13 rows* for <@U2> in <#C1>: `a_b` _now_, snake_case_name &lt;b&gt; <javascript:x|link>"),
    rich(span("Pick "), span("a", "strike"), span(" the best", "bold"), span(" label."), kind="quote"),
    rich(span(MARKUP + "x" * 200), kind="preformatted"),
    {"type": "divider"},
    actions(button("vote", style="primary"), button("stop", confirm=CONFIRM), choice("overflow", "pause", "finish")),
    {"type": "context", "elements": [{"type": "mrkdwn", "text": "<!date^86400^{date_short_pretty} {time}|then>"}]},
]


@pytest.fixture(params=[1280, 390])
def page(request, browser, slack, over_socket):  # noqa: F811
    page = browser.new_page(viewport={"width": request.param, "height": 800})
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.goto(slack.page_url)
    yield page
    page.close()
    assert not errors
    assert not slack.refusals


def test_a_form_keeps_its_values_and_sends_them(slack, app, client, page):
    sent = []

    @app.command("/optimize")
    def open_form(ack, body):
        client.views_open(trigger_id=body["trigger_id"], view=modal(*INPUTS))
        ack()

    @app.view("form")
    def submitted(ack, view):
        sent.append({id: next(iter(value.values())) for id, value in view["state"]["values"].items()})
        ack(**{"response_action": "errors", "errors": {"budget": "Too small."}} if len(sent) == 1 else {})

    page.fill("#composer input", "/optimize")
    page.keyboard.press("Enter")
    page.click("#submit")
    expect(page.locator("[data-block=seed] .error")).to_contain_text("required")
    page.click("text=Use the example")
    expect(page.locator("[data-block=seed] textarea")).to_have_value("Which label?")
    page.fill("[data-block=budget] input", "0.5")
    page.select_option("[data-block=model] select", "large")
    for value in ("never", "chart", "body", "U2"):
        page.check(f"input[value={value}]")

    relabelled = [block | {"label": plain("Changed")} for block in INPUTS]
    client.views_update(view_id=slack.modal()["id"], view=modal(section("Redrawn"), *relabelled))
    expect(page.locator("#modal")).to_contain_text("Redrawn")
    expect(page.locator("[data-block=budget] input")).to_have_value("0.5")
    page.click("#submit")
    expect(page.locator("[data-block=budget] .error")).to_have_text("Too small.")
    page.set_input_files("[data-block=file] input", {"name": "mine.csv", "mimeType": "text/csv", "buffer": b"a,b"})
    page.click("#submit")
    expect(page.locator("#modal")).to_be_hidden()

    first, last = sent
    assert first["file"]["files"][0]["name"] == "tickets.csv"
    assert slack.files[last["file"]["files"][0]["id"]].data == b"a,b"
    assert [last[id]["value"] for id in ("seed", "budget")] == ["Which label?", "0.5"]
    assert [last[id]["selected_option"] for id in ("model", "review")] == [option("large"), option("never")]
    assert [last[id]["selected_options"] for id in ("extras", "columns")] == [[option("chart")], [option("body")]]
    assert last["reviewers"]["selected_users"] == ["U1", "U2"]


def test_a_thread_from_card_to_download(slack, app, client, page):
    root = client.chat_postMessage(channel="C1", text="A run")["ts"]
    client.chat_postMessage(channel="C1", thread_ts=root, text="Card", blocks=CARD)

    def clicked(ack, action):
        ack()
        client.chat_postEphemeral(channel="C1", user="U1", thread_ts=root, text=f"Got {action['action_id']}")

    for action_id in ("vote", "stop", "overflow"):
        app.action(action_id)(clicked)

    @app.event("app_home_opened")
    def home():
        client.views_publish(user_id="U1", view={"type": "home", "blocks": [section("Your runs")]})

    thread = page.locator("#thread")
    expect(thread.locator(".section")).to_have_text(
        "B fixes 13 rows for @Reviewer 2 in #general: a_b now, snake_case_name <b> link"
    )
    expect(thread.locator("pre")).to_contain_text(MARKUP)
    expect(thread.locator(".context")).to_contain_text("1970")
    expect(thread.locator(".content a, .content img")).to_have_count(0)
    assert thread.locator(".messages").evaluate("list => list.scrollWidth <= list.clientWidth")

    for selector in ("[data-action=stop]", "#confirm button:text-is('No')", "[data-action=vote]"):
        page.click(selector)
    expect(thread.locator(".ephemeral .content")).to_have_text(["Got vote"])
    for selector in ("[data-action=stop]", "#confirm .primary"):
        page.click(selector)
    expect(thread.locator(".ephemeral")).to_have_count(2)
    page.click("summary")
    client.chat_update(channel="C1", ts=slack.messages[1]["ts"], text="Card", blocks=[section("Updated"), *CARD])
    expect(thread).to_contain_text("Updated")
    page.click("text=finish")
    expect(thread.locator(".ephemeral .content")).to_have_text(["Got vote", "Got stop", "Got overflow"])

    imsave(chart := io.BytesIO(), [[0, 1]], format="png")
    client.files_upload_v2(channel="C1", thread_ts=root, filename="chart.png", content=chart.getvalue())
    expect(thread.locator(".file img")).to_have_js_property("naturalWidth", 2)
    with page.expect_download() as download:
        page.click("a.file")
    assert download.value.path().read_bytes() == chart.getvalue()

    page.click("#show-home")
    expect(page.locator("#home")).to_contain_text("Your runs")
