"""What a person can do while a card is open. Each line is a key, and perhaps some words after it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from rich.columns import Columns
from rich.text import Text

from bot.cli import cards
from bot.cli.audit import audit
from bot.cli.editor import edit
from bot.cli.screen import figures
from bot.cli.sitting import PERSON, Sitting
from bot.runs import controls, overview, voting
from core.errors import InputError
from core.search.steering import Choice
from storage.tables import Poll, Run
from storage.values import AskKind, Details

MORE_AT_ONCE = 4
HINT = "Type a key and Enter. A vote may carry a reason: b it is easier to read"


@dataclass
class Review:
    here: Sitting
    run: Run
    poll: Poll
    rows_shown: int = 0
    drafts: dict[int, str] = field(default_factory=dict)  # Edits that were refused, by node, to be mended.

    def hold(self) -> bool:
        """Until the card is closed. False if the person quits for now."""
        screen, keys = self.here.screen, self._keys()
        cards.draw(screen, self.poll.card)
        self._menu()
        while self.poll.closed_at is None:
            screen.say("")
            line = screen.ask("Your choice:")
            key, _, words = (line or "").partition(" ")
            try:
                if line is None:
                    self._leave_to_the_rule()
                elif key.lower() in ("q", "quit"):
                    return False
                else:
                    keys.get(key.lower(), ("", self._unknown))[1](words.strip())
            except InputError as error:
                screen.say(str(error), "yellow")
            self.run = self.here.find(self.run.id)
            self.poll = voting.card_of(self.run, self.poll.round)
        screen.show(voting.decision(self.run, self.poll).replace("The team", "You"))
        return True

    def _keys(self) -> dict[str, tuple[str, Callable[[str], object]]]:
        screen, card = self.here.screen, self.poll.card
        return {
            "a": ("prefer A", partial(self._vote, "a")),
            "b": ("prefer B", partial(self._vote, "b")),
            "n": ("neither", partial(self._vote, "neither")),
            "g": ("give guidance", partial(self._tell, "guidance", "What should the next prompts do?")),
            "e": ("edit a prompt", self._edit),
            "l": ("lock a passage", partial(self._tell, "lock", "Paste the passage that must stay:")),
            "t": ("try a text", self._try),
            "m": ("more examples", self._more),
            "w": ("whole prompts", lambda _: cards.draw_whole(screen, card)),
            "c": ("check labels", lambda _: audit(self.here, self.run)),
            "f": ("finish now", lambda _: controls.finish(self.here.jury, self.run.id)),
            "x": ("cancel the run", self._cancel),
        }

    def _unknown(self, _: str) -> None:
        self.here.screen.say("That is none of the keys.", "yellow")
        self._menu()

    def _menu(self) -> None:
        names = {key: name for key, (name, _) in self._keys().items()} | {"q": "quit for now"}
        entries = [Text.assemble((key, "bold cyan"), f" {name}") for key, name in names.items()]
        card = self.poll.card  # Its scores have often scrolled out of sight by now.
        scores = Text(f"A scores {card.a.score:.2f} and B {card.b.score:.2f} on the validation rows.", "bold")
        self.here.screen.show(scores, Columns(entries, width=18), Text(HINT, "dim"))

    def _vote(self, choice: Choice, reason: str) -> None:
        voting.vote(self.here.jury, self.run.id, self.poll.round, PERSON, choice)
        if reason:
            voting.give_reason(self.here.jury, self.run.id, self.poll.round, PERSON, reason)

    def _leave_to_the_rule(self) -> None:
        with self.here.jury.runs.editing(self.run.id) as run:
            if (poll := run.open_card) and poll.round == self.poll.round:
                voting.close(run, poll)

    def _tell(self, kind: AskKind, question: str, words: str) -> None:
        self._ask(kind, Details(text=words or self.here.screen.ask_text(question)))

    def _edit(self, which: str) -> None:
        sides = {"a": self.poll.card.a, "b": self.poll.card.b}
        if not (side := sides.get((which or self.here.screen.ask("Edit A or B?") or "").lower())):
            raise InputError("Say which prompt to edit: e a, or e b.")
        prompt = self.here.jury.runs.search(self.run.id).tree[side.node].prompt
        self.drafts[side.node] = edit(self.drafts.get(side.node) or self.run.setup.task.editable(prompt))
        self._ask("edit", Details(text=self.drafts[side.node], node=side.node))

    def _try(self, words: str) -> None:
        first, *others = map(overview.column_name, self.run.setup.task.columns)
        inputs = [words or self.here.screen.ask_text(f"Type the {first}:")]
        inputs += [self.here.screen.ask_text(f"Type the {name}:") for name in others]
        if not any(inputs):
            raise InputError("Write something first.")
        self._ask("try", Details(inputs=tuple(inputs), node=self.poll.card.b.node))

    def _more(self, _: str) -> None:
        if not (rows := self.poll.card.more_rows[self.rows_shown :][:MORE_AT_ONCE]):
            raise InputError("This card has no more examples. With t you can try a text of your own.")
        self.rows_shown += len(rows)
        cards.draw_rows(self.here.screen, rows)

    def _cancel(self, _: str) -> None:
        if self.here.screen.confirm("Cancel for good, with no result?", default=False, unasked=True):
            controls.cancel(self.here.jury, self.run.id)

    def _ask(self, kind: AskKind, details: Details) -> None:
        _, outcome = self.here.ask(self.run, kind, details)
        self.here.screen.show(outcome.text, *([figures(outcome.figures)] if outcome.figures else []))
        cards.draw_rows(self.here.screen, outcome.rows)
