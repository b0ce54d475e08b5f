"""Asks the optimizer model for something, from a meta-prompt, and checks the shape of its reply."""

import json
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Annotated, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, create_model

from core.labels import json_objects, without_thoughts
from core.models.dialect import Dialect, find_dialect
from core.models.faults import RefusedError
from core.rows import Row
from core.search.lab import Lab
from core.search.tree import Node
from core.text import clip, counted

ROW_CHARACTERS = 800


class Shape(BaseModel):
    # A strict schema must require every field, while a server that ignores schemas may leave some out.
    model_config = ConfigDict(
        json_schema_extra={"additionalProperties": False}, json_schema_serialization_defaults_required=True
    )


def _whole(text: str) -> str:
    """Under a schema, a model that opens a quotation with a bare double quote ends its string there."""
    if re.search(r"[\w,:] \(?\Z", text):
        raise ValueError("It breaks off in the middle of a sentence.")
    return text


Prose = Annotated[str, AfterValidator(_whole)]


@cache
def _templates() -> Environment:
    return Environment(
        loader=PackageLoader("core.search", "meta"), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )


def optimizer_dialect(lab: Lab) -> Dialect:
    return find_dialect(lab.caller, lab.models.optimizer, [{"role": "user", "content": "Reply with the word OK."}], 16)


@dataclass
class Writer:
    """Writes one child of `parent`, and keeps count of what that cost."""

    lab: Lab
    parent: Node
    repeat: int
    asked: bool = False
    cost: float = 0.0
    heard: int = 0
    heeded: str = ""

    def ask[S: Shape](
        self, meta_prompt: str, shape: type[S], tokens: int, *, final: bool = True, **values: Any
    ) -> S | None:
        """None if the reply is cut off or misshapen. The `final` call of a move also accounts for the team's notes."""
        lab, model = self.lab, self.lab.models.optimizer
        accounts = final and lab.search.has_news
        if accounts:
            shape, tokens = create_model(shape.__name__, __base__=shape, heeded=(str, "")), tokens + 100
        text = _templates().get_template(f"{meta_prompt}.md").render(self._context(), accounts=accounts, **values)
        dialect = lab.search.optimizer_dialect
        request = dialect.request(model, [{"role": "user", "content": text}], tokens, lab.plan.temperature)
        schema = {"name": meta_prompt, "strict": True, "schema": _schema(shape)}
        try:
            formatted = request | {"response_format": {"type": "json_schema", "json_schema": schema}}
            reply = lab.caller.ask(model, formatted, self.repeat)
        except RefusedError:
            reply = lab.caller.ask(model, request, self.repeat)
        self.asked = True
        self.cost += lab.weigh("optimizer", reply.input_tokens, reply.output_tokens)
        for found in json_objects(without_thoughts(reply.text)) if reply.finish == "stop" else ():
            try:
                answer = shape.model_validate(found)
            except ValidationError:
                continue
            self.heard, self.heeded = len(lab.search.taste.notes), getattr(answer, "heeded", "")
            return answer
        return None

    def _context(self) -> dict[str, Any]:
        task, search = self.lab.task, self.lab.search

        def quote(row: Row) -> str:
            return json.dumps(clip(task.show(row.inputs), ROW_CHARACTERS), ensure_ascii=False)

        def sketch(id: int, other: int) -> str:
            """What sets a prompt apart from another."""
            prompt, rival = search.tree[id].prompt, task.editable(search.tree[other].prompt)
            own = " ".join(line for line in task.editable(prompt).splitlines() if line not in rival)
            size = f"{counted(len(task.readable(prompt).split()), 'word')} in all"
            text = f"this text of its own: {clip(own, 600)}" if own else "no text of its own."
            return f"{size}, {counted(len(prompt.examples), 'example')} and {text}"

        prompt = self.parent.prompt
        return {
            "task": task,
            "prompt": prompt,
            "text": task.readable(prompt.but(examples=())),
            "notes": search.taste.notes,
            "pairs": [(sketch(won, lost), sketch(lost, won)) for won, lost in search.taste.pairs[-3:]],
            "locks": [lock for lock in search.taste.locks if lock in task.readable(prompt)],
            "quote": quote,
        }


@lru_cache(64)
def _schema(shape: type[Shape]) -> Any:
    return _bare(shape.model_json_schema(mode="serialization"))


def _bare(schema: Any) -> Any:
    """Without titles and defaults, which cost tokens and which strict schemas refuse."""
    if not isinstance(schema, dict):
        return schema
    return {
        key: _bare(value)
        for key, value in schema.items()
        if not (key in ("title", "default") and not isinstance(value, dict))
    }
