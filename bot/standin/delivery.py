"""What goes to the app and what comes back, and the way there over signed HTTP."""

import hmac
import json
import time
from contextlib import closing
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from bot.standin.records import Json

LOOPBACK = ("127.0.0.1", "localhost")


class Envelope(NamedTuple):
    type: str  # slash_commands, interactive or events_api
    payload: Json
    retry: int = 0


class Ack(NamedTuple):
    body: Json
    seconds: float


def post_signed(url: str, secret: str, envelope: Envelope, timeout: float) -> Json:
    body, headers = _encoded(envelope)
    now = str(int(time.time()))
    signature = hmac.new(secret.encode(), f"v0:{now}:{body}".encode(), "sha256").hexdigest()
    headers |= {"X-Slack-Request-Timestamp": now, "X-Slack-Signature": f"v0={signature}"}
    target = urlsplit(url)
    with closing(HTTPConnection(target.netloc, timeout=timeout)) as connection:
        connection.request("POST", target.path, body.encode(), headers)
        response = connection.getresponse()
        answer = response.read().decode()
    if response.status != 200:
        raise ConnectionError(f"The app answered with HTTP {response.status}.")
    if answer and response.getheader("Content-Type", "").startswith("application/json"):
        return dict(json.loads(answer))
    return {"text": answer} if answer else {}


def _encoded(envelope: Envelope) -> tuple[str, dict[str, str]]:
    if envelope.type == "events_api":
        retry = {"X-Slack-Retry-Num": str(envelope.retry), "X-Slack-Retry-Reason": "http_timeout"}
        return json.dumps(envelope.payload), {"Content-Type": "application/json"} | (retry if envelope.retry else {})
    form = envelope.payload if envelope.type == "slash_commands" else {"payload": json.dumps(envelope.payload)}
    return urlencode(form), {"Content-Type": "application/x-www-form-urlencoded"}
