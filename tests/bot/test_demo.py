import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.bot.slack.kit import FEW_TICKETS, SEED
from tests.browser import browser  # noqa: F401

DEMO = [sys.executable, "-m", "bot.cli", "demo"]
ROOT = Path(__file__).parents[2]


@pytest.fixture
def url(provider, tmp_path):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "BROWSER": "true", "TMPDIR": str(tmp_path)}
    with subprocess.Popen(DEMO, stdout=subprocess.PIPE, text=True, env=environment) as demo:
        try:
            yield demo.stdout.readline().split()[-1]
        finally:
            demo.terminate()
    assert (demo.returncode, list(tmp_path.glob("promptjury*"))) == (0, [])


@pytest.mark.parametrize(("width", "own_file"), [(1280, False), (390, True)])
def test_in_a_browser_from_the_command_to_the_download(browser, url, width, own_file):  # noqa: F811
    assert url.startswith("http://127.0.0.1:")
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.set_default_timeout(90_000)
    page.goto(url)
    expect(page.locator("body")).to_contain_text("not Slack")
    page.fill("#composer input", "/optimize")
    page.keyboard.press("Enter")
    if own_file:
        page.set_input_files(
            "[data-block=file] input", {"name": "mine.csv", "mimeType": "text/csv", "buffer": FEW_TICKETS}
        )
        page.fill("[data-block=seed] textarea", SEED)
    else:
        page.click("button.example")
        expect(page.locator("[data-block=seed] textarea")).to_have_value(SEED)
    page.click("#submit")
    expect(page.locator("#modal")).to_contain_text(f"{110 if own_file else 391} usable rows")
    page.click("#submit")

    page.click("#thread [data-action=vote_b]")
    expect(page.locator("#thread")).to_contain_text("Your vote for B is in")
    expect(page.locator("#thread")).to_contain_text("Round 2 of 5: waiting for votes", timeout=90_000)
    page.click("#thread [data-action=finish]")
    page.click("#confirm .primary")
    expect(page.locator("#thread")).to_contain_text("The chosen prompt is better than your seed", timeout=90_000)
    with page.expect_download() as download:
        page.click("#thread a.file:has-text('prompt.json')")
    assert SEED in json.loads(download.value.path().read_bytes())["messages"][0]["content"]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.close()


def test_with_exit_it_prints_the_result_and_leaves_a_real_install_alone(provider, tmp_path):
    real = {
        "PROMPTJURY_DATABASE_URL": f"sqlite:///{tmp_path / 'real.db'}",
        "PROMPTJURY_CHANNELS": "C77",
        "SLACK_BOT_TOKEN": "xoxb-real",
    }
    environment = os.environ | real | {"PYTHONPATH": str(ROOT), "PROMPTJURY_RUN_USD": "0.06"}
    done = subprocess.run([*DEMO, "--exit"], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    assert "better than your seed" in done.stdout
    assert provider.calls()["optimizer"] > 0
    assert list(tmp_path.iterdir()) == []
