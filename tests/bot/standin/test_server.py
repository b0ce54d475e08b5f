from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest


def fetch(slack, path, verb="GET", headers=None):
    connection = HTTPConnection(urlsplit(slack.page_url).netloc)
    connection.request(verb, path, headers=headers or {})
    with connection.getresponse() as response:
        return response


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.invalid"},
        {"Origin": "http://other.invalid"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_are_turned_away(slack, headers):
    assert fetch(slack, "/page/state", headers=headers).status == 403
    assert fetch(slack, "/page/home", "POST", headers).status == 403


def test_the_page_loads_only_its_own_files(slack):
    assert "default-src 'none'" in fetch(slack, "/").headers["Content-Security-Policy"]
    assert fetch(slack, "/static/../page.py").status == 404


def test_an_upload_is_never_served_as_a_page(slack):
    id = slack.add_file('a"\r\n.html', b"<h1>Hello</h1>")
    headers = fetch(slack, f"/page/files/{id}").headers
    assert headers["Content-Type"] == "application/octet-stream"
    assert headers["Content-Disposition"] == "attachment; filename*=UTF-8''a%22%0D%0A.html"


def test_delivery_stays_on_loopback(slack):
    with pytest.raises(ValueError, match="loopback"):
        slack.deliver_to("http://other.invalid/slack/events")
