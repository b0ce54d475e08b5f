"""A team that uses the app through the stand-in, as people would."""

from pathlib import Path

from bot.slack import SCOPES
from bot.standin import StandIn, text_of

EXAMPLES = Path(__file__).parents[3] / "examples"
TICKETS = (EXAMPLES / "tickets.csv").read_bytes()
FEW_TICKETS = b"\n".join(TICKETS.split(b"\n")[:111])  # Enough for a plain split, and quick.
SEED = (EXAMPLES / "seed.txt").read_text(encoding="utf-8").strip()
PRODUCTION_SEED = (EXAMPLES / "production-seed.txt").read_text(encoding="utf-8")


def buttons(shown):
    return {e["action_id"]: e for block in shown["blocks"] if block["type"] == "actions" for e in block["elements"]}


def inputs(view):
    return {block["block_id"]: block["element"] for block in view["blocks"] if block["type"] == "input"}


class Team(StandIn):
    """A run is named by its status message, `root`."""

    patience = 120

    def __init__(self, scopes=SCOPES):
        super().__init__(scopes)

    @property
    def environment(self):
        return {
            "SLACK_BOT_TOKEN": self.bot_token,
            "SLACK_APP_TOKEN": self.app_token,
            "SLACK_SIGNING_SECRET": self.signing_secret,
            "PROMPTJURY_SLACK_API_URL": self.api_url,
        }

    def until(self, condition):
        return self.wait(condition, self.patience)

    def dialog(self, holding="", user="U1"):
        """Wait for the person's modal to hold this text."""
        return self.until(lambda: (view := self.modal(user)) and holding in text_of(view) and view)

    def form(self, user="U1", channel="C1", text=""):
        self.modals.pop(user, None)
        self.command("/optimize", text, user, channel)
        return self.dialog(user=user)

    def fill(self, user="U1", **values):
        """Submit, and wait for the preview or for the form to come back."""
        self.submit(user, **values)
        return self.until(lambda: "submit" in (view := self.modal(user)) and view)

    def preview(self, user="U1", channel="C1", data=FEW_TICKETS, name="tickets.csv", seed=SEED, **values):
        self.form(user, channel)
        return self.fill(user, file=self.add_file(name, data), seed=seed, **values)

    def start(self, user="U1", channel="C1", **values):
        view = self.preview(user, channel, **values)
        assert view["callback_id"] == "preview", text_of(view)
        self.submit(user)
        return self.root(view["private_metadata"])

    def root(self, run_id):
        return self.until(lambda: next((m for m in self.roots() if f"Run {run_id}." in text_of(m)), None))

    def roots(self):
        return [message for message in self.messages[:] if message["thread_ts"] is None]

    def run_id(self, root):
        return next(iter(buttons(root).values()))["value"]

    def thread(self, root):
        return [message for message in self.messages[:] if message["thread_ts"] == root["ts"]]

    def find(self, root, text):
        return [message for message in self.thread(root) if text in text_of(message)]

    def said(self, root, text):
        """Wait for a message in the thread."""
        return self.until(lambda: self.find(root, text))[-1]

    def shows(self, message, text):
        return self.until(lambda: text in text_of(message))

    def card(self, root, round):
        return self.said(root, f"Round {round} of")

    def result(self, root):
        """The result's message, once its files have come."""
        self.said(root, "prompt.json")
        return self.said(root, "The chosen prompt\n")

    def downloads(self, root):
        return {upload.name: upload.data for upload in self.uploads if upload.thread_ts == root["ts"]}

    def told(self, user, act):
        """Do something, and give the message that only this person gets for it."""

        def private():
            direct = [message for message in self.messages[:] if message["channel"] == f"DAPP{user}"]
            return sorted([m for m in self.ephemerals[:] if m["user"] == user] + direct, key=lambda m: m["ts"])

        before = len(private())
        act()
        return self.until(lambda: private()[before:])[-1]

    def answer(self, shown, action_id, user="U1", **options):
        return text_of(self.told(user, lambda: self.click(shown, action_id, user, **options)))

    def ask(self, text, user="U1", channel="C1"):
        return text_of(self.told(user, lambda: self.command("/optimize", text, user, channel)))

    def vote(self, card, choice, user="U1", **options):
        return self.answer(card, f"vote_{choice}", user, **options)

    def open(self, shown, action_id, user="U1"):
        self.modals.pop(user, None)
        self.click(shown, action_id, user)
        return self.dialog(user=user)

    def send(self, shown, action_id, user="U1", **values):
        """Open a button's form and submit it. Gives its errors."""
        self.open(shown, action_id, user)
        return self.submit(user, **values).body.get("errors")
