"""Reads a seed prompt: a novice's question, an engineer's production prompt, or an earlier run's export."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from core.errors import InputError
from core.labels import ANSWER_NAMES, LabelReader
from core.placeholders import find, match, plain
from core.prompt import Message, Prompt, Task

MAX_CHARACTERS = 100_000
BARE_CHARACTERS = 300  # A longer seed holds its owner's rules, which no move may rewrite.
_ROLES = ("system", "developer", "user", "assistant")
_HEADING = re.compile(rf"(?:\A|\n\n)\[({'|'.join(_ROLES)})\]\n")
_MESSAGE_LIST = re.compile(r"""\s*(?:\{.*["']messages["']\s*:\s*)?\[\s*\{\s*["'](?:role|content)["']""", re.S)
_KEY = re.compile(r"""["'`“]([\w -]+)["'`”](\s*:)?""")
_JSON = re.compile(r"""(?<!\bno )(?<!\bnot )(?<!not use )(?<!n't use )(?<!without )json|\{\s*"[\w -]+"\s*:""", re.I)
_ENUM = re.compile(r"""\{\s*(?:"\w+"\s*:\s*"[^"]*"\s*,\s*)*"enum"\s*:\s*\[([^\]]*)\]""")


def placeholders(seed: str) -> dict[str, str]:
    """Each placeholder as written, and its name."""
    return find("\n".join(message["content"] for message in _messages(seed)))


def read_seed(
    seed: str,
    labels: Sequence[str],
    columns: Sequence[str | int],
    label_column: str | int = "label",
    meanings: Mapping[str, str] | None = None,
) -> Task:
    if len(seed) > MAX_CHARACTERS:
        raise InputError(f"The prompt has {len(seed):,} characters; the limit is {MAX_CHARACTERS:,}. Shorten it.")
    frame = _messages(seed)
    text = "\n".join(message["content"] for message in frame)
    if not text.strip():
        raise InputError("The prompt is empty. Write one sentence that says what the model should decide.")
    marks, reader, in_json = match(text, columns, labels), LabelReader(labels), bool(_JSON.search(text))
    short = len(text) <= BARE_CHARACTERS and not in_json
    bare = short and not marks and len(frame) == 1
    if not marks:
        marks = {"{input}": tuple(range(len(columns)))}
        first = [{"role": "system", "content": text}] if len(frame) == 1 else frame
        frame = [*first, {"role": "user", "content": "{input}"}]
    slot = _slot(frame, list(marks))
    own = frame[slot]["content"]
    names_labels = not bare and reader.mentioned(text) == set(labels)
    return Task(
        labels=tuple(sorted(labels)),
        meanings=dict(meanings or {}),
        columns=tuple(columns),
        placeholders=marks,
        frame=tuple(frame),
        slot=slot,
        bare=bare,
        answer="own" if names_labels else "label alone" if short else "own, with our labels",
        field=_answer_field(text, reader, label_column) if in_json else None,
        seed=Prompt(
            owned="" if bare else own,
            instruction=own.strip() if bare else "",
            definitions={} if names_labels else dict(meanings or {}),
        ),
    )


def _slot(frame: Sequence[Message], marks: Sequence[str]) -> int:
    """The message that holds the instruction: the system's, or else the one with the row, and never an example."""
    system = [place for place, message in enumerate(frame) if message["role"] in ("system", "developer")]
    return (system or [i for i, message in enumerate(frame) if any(mark in message["content"] for mark in marks)])[0]


def _messages(seed: str) -> list[Message]:
    seed = _as_typed(seed)
    if _HEADING.match(seed):
        pieces = _HEADING.split(seed)[1:]
        return [{"role": role, "content": content} for role, content in zip(pieces[::2], pieces[1::2], strict=True)]
    parsed = _parsed(seed)
    listed = parsed.get("messages") if isinstance(parsed, dict) else parsed
    if not (isinstance(listed, list) and listed):
        return [{"role": "user", "content": seed}]
    system = parsed.get("system") if isinstance(parsed, dict) else None
    return [_message(item) for item in ([{"role": "system", "content": system}] if system else []) + listed]


def _parsed(seed: str) -> Any:
    """None for plain text. A message list with a slip in it is refused, or it would be sent as one message."""
    text = re.sub(r"\A(?:\s*(?:```|//).*\n)+|\n```\s*\Z", "", seed)
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        if _MESSAGE_LIST.match(text):
            raise InputError(
                f"The prompt looks like a list of messages, but is not valid JSON ({error}). Correct it, "
                "with double quotes and no comma before a closing bracket."
            ) from None
        return None


def _message(item: Any) -> Message:
    try:
        role, content = item["role"], item["content"]
        text = content if isinstance(content, str) else "\n".join(part["text"] for part in content)
    except KeyError, TypeError:
        role = None
    if role not in _ROLES:
        raise InputError('The prompt looks like a list of messages, but each needs a "role" and a text "content".')
    return {"role": role, "content": _as_typed(text)}


def _as_typed(text: str) -> str:
    """Without what an editor or a shell adds, and without what no database or server can take."""
    return re.sub(r"\r\n?", "\n", re.sub(r"\A\ufeff|[\0\ud800-\udfff]", "", text))


def _answer_field(text: str, reader: LabelReader, label_column: str | int) -> str | None:
    """The JSON key that is shown with a label as its value, or else is named like a label."""
    text = _ENUM.sub(lambda schema: " ".join(schema[1].split()), text)  # A schema lists them one level down.
    keys = [key for key in _KEY.finditer(text) if not reader.read(key[1]) or key[2]]
    evidence: dict[str, float] = {}
    for key, following in zip(keys, [*keys[1:], None], strict=True):
        value = text[key.end() : following.start() if following else None].partition("\n")[0]
        named = plain(key[1]) in {*ANSWER_NAMES, "result", "topic", plain(str(label_column))}
        defines = plain(key[1]) in map(plain, reader.mentioned(key[1]))  # As in "refund": "not billing or returns".
        shown = len(reader.mentioned(value)) if key[2] and not defines else 0
        whole = bool(key[2]) and len(value.split()) <= 3 and shown == 1
        evidence[key[1]] = max(evidence.get(key[1], 0), 1.5 * named + (2 if whole else shown if shown > 1 else 0))
    best = max(evidence, key=lambda name: evidence[name], default=None)
    return best if best and evidence[best] else None
