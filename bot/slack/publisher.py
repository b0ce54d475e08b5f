"""Makes Slack show what the database holds. Whatever fails is simply still to do on a later pass."""

import hashlib
import json
import logging
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.runs.jury import Jury
from bot.slack.blocks import Block, paragraph, plainer
from bot.slack.desk import error_code
from bot.slack.posts import STATUS, Files, Message, posts
from storage.tables import Post, Run

log = logging.getLogger(__name__)
LEASE_SECONDS = 20  # After a crash, another process takes over the run's messages this much later.
PACE_SECONDS = 1.0  # Slack allows about one message a second in a channel.
LONGEST_WAIT = 300
BAD_BLOCKS = ("invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long")
GONE = ("message_not_found", "cant_update_message", "edit_window_closed")
NO_FILES = (
    "file_uploads_disabled",
    "file_uploads_except_images_disabled",
    "file_type_not_allowed",
    "file_upload_size_restricted",
)
NO_FILES_TEXT = "This workspace's settings refuse my files. An admin can allow them, and I will keep trying."


class Publisher:
    def __init__(self, jury: Jury, client: WebClient) -> None:
        self._jury, self._client = jury, client
        self._pool = ThreadPoolExecutor(4, thread_name_prefix="publish")
        self._busy: set[str] = set()

    def catch_up(self) -> None:
        for run_id in self._jury.agenda.unshown():
            if run_id not in self._busy:
                self._busy.add(run_id)
                self._pool.submit(self._show, run_id)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _show(self, run_id: str) -> None:
        agenda = self._jury.agenda
        try:
            if agenda.claim_showing(run_id, time.time() + LEASE_SECONDS):
                run = self._jury.runs.get(run_id)
                wait = _Pass(self._jury, self._client, run).show()
                agenda.mark_shown(
                    run_id, run.shown_version if wait else run.version, time.time() + (wait or PACE_SECONDS)
                )
        except Exception as error:
            log.error("The messages of run %s could not be written", run_id, exc_info=error)
        finally:
            self._busy.discard(run_id)


class _Pass:
    """One pass over one run's messages."""

    def __init__(self, jury: Jury, client: WebClient, run: Run) -> None:
        self._jury, self._client, self._run = jury, client, run
        self._known = jury.agenda.posts(run.id)
        self._wait = 0.0
        self._leased_at = time.time()

    def show(self) -> float:
        """Gives the seconds after which to try again, or 0 if all is shown."""
        for post in posts(self._jury, self._run, self._ts):
            self._renew_lease()
            try:
                self._send(post) if isinstance(post, Message) else self._upload(post)
            except Exception as error:
                self._put_off(error)
                if isinstance(post, Message) and not self._ts(post.key):
                    break  # Later messages must not overtake it.
        return self._wait

    def _send(self, message: Message) -> None:
        digest = hashlib.sha256(json.dumps([message.blocks, message.revision]).encode()).hexdigest()[:16]
        copies = [post for post in self._known if post.key == message.key]
        for post in [post for post in copies if post.digest != digest]:
            try:
                self._write(message, digest, post.ts)
            except SlackApiError as error:
                if error_code(error) not in GONE:
                    raise
                self._jury.agenda.drop_post(post)
                self._known.remove(post)
        if not self._ts(message.key):
            self._write(message, digest, None)

    def _write(self, message: Message, digest: str, ts: str | None) -> None:
        try:
            ts = self._call(message, message.blocks, ts)
        except SlackApiError as error:
            if error_code(error) not in BAD_BLOCKS:
                raise
            ts = self._call(message, plainer(message.shorter() if message.shorter else message.blocks), ts)
            if time.time() - self._run.changed_at < 30:  # Slack refuses an image that it is still processing.
                self._put_off(error)
                digest = ""
        self._keep(message.key, ts, digest)

    def _call(self, message: Message, blocks: list[Block], ts: str | None) -> str:
        content: dict[str, Any] = {
            "channel": self._run.channel,
            "text": message.text,
            "blocks": blocks,
            "parse": "none",
        }
        if ts:
            self._client.chat_update(ts=ts, **content)
            return ts
        thread = None if message.key == STATUS else self._ts(STATUS)
        return str(
            self._client.chat_postMessage(thread_ts=thread, unfurl_links=False, unfurl_media=False, **content)["ts"]
        )

    def _upload(self, files: Files) -> None:
        if self._ts(files.key):
            return
        uploads = [{"filename": name, "content": data} for name, data in files.make().items() if data]
        place: dict[str, Any] = {
            "channel": self._run.channel,
            "thread_ts": self._ts(STATUS),
            "initial_comment": files.text,
        }
        self._renew_lease()
        try:
            sent = self._client.files_upload_v2(file_uploads=uploads, **(place if files.text else {}))
        except SlackApiError as error:
            if error_code(error) in NO_FILES:
                self._send(Message("no files", NO_FILES_TEXT, [paragraph(NO_FILES_TEXT)]))
            raise
        self._keep(files.key, sent["files"][0]["id"], "")

    def _keep(self, key: str, ts: str, digest: str) -> None:
        post = Post(run_id=self._run.id, key=key, ts=ts, digest=digest)
        self._jury.agenda.keep_post(post)
        self._known.append(post)

    def _ts(self, key: str) -> str | None:
        return next((post.ts for post in self._known if post.key == key), None)

    def _renew_lease(self) -> None:
        if time.time() - self._leased_at > 2:
            self._leased_at = time.time()
            self._jury.agenda.mark_shown(self._run.id, self._run.shown_version, self._leased_at + LEASE_SECONDS)

    def _put_off(self, error: Exception) -> None:
        """The longer a run has been still, the less often Slack is tried again."""
        wait = min(max((time.time() - self._run.changed_at) / 4, PACE_SECONDS), LONGEST_WAIT)
        if isinstance(error, SlackApiError):
            headers = {name.lower(): value for name, value in error.response.headers.items()}
            wait = float(headers.get("retry-after", wait))
        unexpected = None if isinstance(error, SlackApiError | OSError) else error
        log.warning("A message of run %s is put off: %s", self._run.id, error_code(error), exc_info=unexpected)
        self._wait = max(self._wait, wait, 0.01)
