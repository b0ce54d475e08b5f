"""Fetches a file that someone gave Slack. The bot token goes to Slack's own hosts and nowhere else."""

from functools import cache

import httpx2
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.slack.desk import error_code
from core.errors import InputError
from core.tables import check_size

SLACK_DOMAINS = ("slack.com", "slack-gov.com")
MOST_REDIRECTS = 5
ELSEWHERE = "That file lives outside Slack. Download it as CSV or xlsx, then upload that file."
LOGIN_PAGE = (
    "Slack sent a login page instead of the file. Upload the file again; "
    "if that fails too, an admin must reinstall the app with the files:read scope."
)


def download(client: WebClient, file_id: str) -> bytes:
    try:
        file = client.files_info(file=file_id)["file"]
    except SlackApiError as error:
        raise InputError(f"Slack would not hand over the file ({error_code(error)}). Upload it again.") from None
    url = httpx2.URL(file.get("url_private_download") or file.get("url_private") or "")
    if file.get("is_external") or not is_slacks(url, client.base_url):
        raise InputError(ELSEWHERE)
    check_size(size := file.get("size") or 0)
    try:
        kind, data = _fetch(client, url)
    except httpx2.HTTPError:
        raise InputError("The file could not be downloaded from Slack. Try again.") from None
    if kind.startswith("text/html") and len(data) != size:
        raise InputError(LOGIN_PAGE)
    if len(data) < size:
        raise InputError("Only part of the file came from Slack. Try again.")
    return data


def is_slacks(url: httpx2.URL, api_url: str) -> bool:
    api = httpx2.URL(api_url)
    known = url.scheme == "https" and any(f".{url.host}".endswith(f".{domain}") for domain in SLACK_DOMAINS)
    return known or (url.scheme, url.host, url.port) == (api.scheme, api.host, api.port)


def _fetch(client: WebClient, url: httpx2.URL) -> tuple[str, bytes]:
    for _ in range(MOST_REDIRECTS):
        headers = {"Authorization": f"Bearer {client.token}"} if is_slacks(url, client.base_url) else {}
        with _http().stream("GET", url, headers=headers) as response:
            if response.next_request:
                url = response.next_request.url
                continue
            data = bytearray()
            for chunk in response.raise_for_status().iter_bytes():
                data += chunk
                check_size(len(data))
            return response.headers.get("content-type", ""), bytes(data)
    raise InputError(LOGIN_PAGE)


@cache
def _http() -> httpx2.Client:
    return httpx2.Client(timeout=60)
