"""A prompt's parts, and the task that turns them into a request's messages."""

import json
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, ConfigDict

from core.labels import LabelReader

Message = dict[str, str]
_LEAD_IN = re.compile(r"(#.*|.*[:：]|<[^<>]+>|[`\"-]{3}\w*)")  # A line that introduces what follows it.


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Example(Frozen):
    row: int
    inputs: tuple[str, ...]
    label: str


class Prompt(Frozen):
    owned: str = ""  # What a person wrote. Moves add to it, and taking any of it away needs a vote.
    instruction: str = ""  # What the optimizer may rewrite freely.
    definitions: dict[str, str] = {}
    examples: tuple[Example, ...] = ()
    reasons_first: bool = False

    def but(self, **parts: object) -> Prompt:
        return self.model_copy(update=parts)

    def removes_from(self, other: Prompt) -> bool:
        return any(line not in self.owned for line in other.owned.splitlines())


class Task(Frozen):
    """What stays fixed in a run: the labels, the roles, where the row goes and how the answer is read."""

    labels: tuple[str, ...]
    meanings: dict[str, str] = {}  # What the owner says that numeric labels stand for.
    columns: tuple[str | int, ...]  # The input columns.
    placeholders: dict[str, tuple[int, ...]]  # Each placeholder, and the inputs that fill it.
    frame: tuple[Message, ...]  # The seed's messages. The prompt's text replaces that of `frame[slot]`.
    slot: int = 0
    bare: bool  # A novice's seed, for which the layout is ours.
    answer: Literal["label alone", "own, with our labels", "own"]
    field: str | None = None
    seed: Prompt

    @cached_property
    def reader(self) -> LabelReader:
        return LabelReader(self.labels, self.field)

    def template(self, prompt: Prompt) -> list[Message]:
        """The request's messages, with the placeholders still in them."""
        as_turns = self.bare and not prompt.reasons_first
        text = self._text(prompt, "" if as_turns else self._examples(prompt), self._answer_line(prompt))
        turns = [
            {"role": role, "content": content}
            for example in (self._safe_examples(prompt) if as_turns else ())
            for role, content in (("user", self.show(example.inputs)), ("assistant", example.label))
        ]
        own = {"role": self.frame[self.slot]["role"], "content": text}
        return [*self.frame[: self.slot], own, *turns, *self.frame[self.slot + 1 :]]

    def fill(self, template: Sequence[Message], inputs: Sequence[str]) -> list[Message]:
        """Put a row in, in one pass, so that its own braces are only braces."""
        values = {mark: self.show(inputs, which) for mark, which in self.placeholders.items()}
        marks = re.compile("|".join(map(re.escape, sorted(values, key=len, reverse=True))))
        return [{**turn, "content": marks.sub(lambda m: values[m[0]], turn["content"])} for turn in template]

    def show(self, inputs: Sequence[str], which: Sequence[int] = ()) -> str:
        which = which or range(len(inputs))
        if len(which) == 1:
            return inputs[which[0]]
        return "\n".join(self.caption(index) + inputs[index] for index in which)

    def caption(self, index: int) -> str:
        column = self.columns[index]
        return f"{column}: " if isinstance(column, str) else ""

    def readable(self, prompt: Prompt) -> str:
        """The prompt as one text for people and the optimizer to read, with its examples as a list."""
        return self._text(prompt, self._answer_line(prompt), self._examples(prompt))

    def editable(self, prompt: Prompt) -> str:
        return self._text(prompt)

    def answer_tokens(self, prompt: Prompt) -> int:
        if self.answer == "label alone" and not prompt.reasons_first:
            return 16 + max(len(label.encode()) for label in self.labels) // 2
        return 600

    def describe_answer(self) -> str:
        own = [mark for mark in self.placeholders if self.frame[-1]["content"] != "{input}" or mark != "{input}"]
        row = f"Each row goes in place of {' and '.join(own)}." if own else "Each row is sent after your prompt."
        return f"{self._how_it_is_read()} {row}"

    def _how_it_is_read(self) -> str:
        if self.field:
            return f'The label is read from the field "{self.field}" of the JSON answer.'
        if self.answer == "label alone":
            return "The labels are added to your prompt, and the model is asked for the label alone."
        return "Your answer format stays as it is, and the label is looked for in the reply."

    def _text(self, prompt: Prompt, *extras: str) -> str:
        lines = [f"- {label}: {meaning}" for label, meaning in prompt.definitions.items()]
        # Beside an owner's text they only add cases, and must not read as all that a label covers.
        title = "More on the labels:" if prompt.owned else "What the labels mean:"
        definitions = "\n".join([title, *lines]) if lines else ""
        added = "\n\n".join(filter(None, [prompt.instruction, definitions, *extras]))
        if not (added and prompt.owned):
            return added or prompt.owned
        cut = self._before_the_row(prompt.owned)
        if cut is None:
            return f"{prompt.owned}\n\n{added}"
        before, after = prompt.owned[:cut], prompt.owned[cut:]
        if level := re.match(r"#+ ", after):  # Or the additions would read as part of the section above.
            added = f"{level[0]}Further rules\n\n{added}"
        return f"{before}{added}\n\n{after}"

    def _before_the_row(self, text: str) -> int | None:
        """Where additions go, so that fixed text comes first. None if the row comes early or in another message."""
        marks = [place for mark in self.placeholders if (place := text.find(mark)) >= 0]
        if not marks or (min(marks) < len(text) / 2 and len(text) - max(marks) > 200):
            return None
        starts = [0, *(gap.end() for gap in re.finditer(r"\n\s*\n", text[: min(marks)]))]
        while len(starts) > 1 and _LEAD_IN.fullmatch(text[starts[-2] : starts[-1]].strip()):
            starts.pop()
        return starts[-1]

    def _safe_examples(self, prompt: Prompt) -> list[Example]:
        """An example that holds a placeholder would have each row put into it, here and in the owner's own code."""
        return [e for e in prompt.examples if not any(mark in self.show(e.inputs) for mark in self.placeholders)]

    def _examples(self, prompt: Prompt) -> str:
        if not (examples := self._safe_examples(prompt)):
            return ""
        title = f'Examples, each with its correct "{self.field}":' if self.field else "Examples, each with its label:"
        lines = [f"{json.dumps(self.show(e.inputs), ensure_ascii=False)} → {e.label}" for e in examples]
        return "\n".join([title, *lines])

    def _answer_line(self, prompt: Prompt) -> str:
        labels = ", ".join(f'"{label}"' if "," in label else label for label in self.labels)
        if prompt.reasons_first:
            return f'Reason briefly, then end with a line "Label: " and exactly one of these labels: {labels}'
        if self.answer == "label alone":
            return f"Answer with exactly one of these labels and nothing else: {labels}"
        if self.answer == "own":
            return ""
        return f'"{self.field}" must be one of: {labels}' if self.field else f"The label must be one of: {labels}"


def transcript(messages: Sequence[Message]) -> str:
    """Messages as one text. A lone message is itself; several are each headed by their role."""
    if len(messages) == 1:
        return messages[0]["content"]
    return "\n\n".join(f"[{message['role']}]\n{message['content']}" for message in messages)
