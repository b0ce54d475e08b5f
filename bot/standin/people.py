"""What people do in the workspace. Each action reaches the app and returns its ack."""

from abc import ABC, abstractmethod
from typing import Any

from bot.standin import chat, files, payloads, views
from bot.standin.delivery import Ack, Envelope
from bot.standin.forms import form_state
from bot.standin.records import TEAM, Grant, Json
from bot.standin.workspace import Workspace


class People(Workspace, ABC):
    @abstractmethod
    def deliver(self, envelope: Envelope) -> Ack: ...

    def share_file(self, file_id: str, channel: str = "C1", user: str = "U1") -> Json:
        message = chat.new_message(self, channel, user=user) | {"files": [files.describe(self, self.files[file_id])]}
        with self.lock:
            self.messages.append(message)
        return message

    def command(self, name: str, text: str = "", user: str = "U1", channel: str = "C1") -> Ack:
        self.use_scope("commands")
        ack = self.deliver(payloads.command(self, name, text, user, channel))
        if ack.body.get("text") or ack.body.get("blocks"):
            with self.handling("ack"):
                chat.respond(self, Grant(user, channel), ack.body)
        return ack

    def shortcut(self, callback_id: str, message: Json, user: str = "U1") -> Ack:
        self.use_scope("commands")
        return self.deliver(payloads.shortcut(self, callback_id, message, user))

    def click(
        self,
        shown: Json,
        action_id: str,
        user: str = "U1",
        team: str = TEAM,
        value: str | None = None,
        block_id: str | None = None,
        typed: Json | None = None,
    ) -> Ack:
        """Use a control in a message or view. `typed` holds what the view's inputs contain by now."""
        self.teams[user] = team
        shown = dict(shown)  # The app may be updating it.
        action = payloads.action(self, shown, action_id, value, block_id)
        if shown["type"] == "message":
            return self.deliver(payloads.message_click(self, shown, action, user))
        state = form_state(self, shown, typed or {}, submitting=False)
        return self.deliver(payloads.view_click(self, shown | {"state": state}, action, user))

    def submit(self, user: str = "U1", **values: Any) -> Ack:
        """Submit the person's top modal, with its initial values except for those given by block id."""
        view = self._top_modal(user)
        if "submit" not in view:
            raise LookupError("This modal has no submit button.")
        fields = {"view": view | {"state": form_state(self, view, values, submitting=True)}, "response_urls": []}
        self.submitting.add(view["id"])
        try:
            ack = self.deliver(payloads.interaction(self, "view_submission", user, fields))
            with self.handling("ack"):
                views.apply_ack(self, user, view, ack.body)
            return ack
        finally:
            with self.lock:
                self.submitting.discard(view["id"])
                self.lock.notify_all()

    def close_modal(self, user: str = "U1") -> None:
        with self.lock:
            view = self._top_modal(user)
            cleared = view.get("clear_on_close", False)
            self.modals[user] = [] if cleared else self.modals[user][:-1]
        if view.get("notify_on_close"):
            self.deliver(payloads.interaction(self, "view_closed", user, {"view": view, "is_cleared": cleared}))

    def open_home(self, user: str = "U1") -> Ack:
        opened = {"type": "app_home_opened", "user": user, "channel": f"DAPP{user}", "tab": "home"}
        return self.deliver(payloads.event(self, opened))

    def _top_modal(self, user: str) -> Json:
        if (view := self.modal(user)) is None:
            raise LookupError(f"{user} has no modal open.")
        return view
