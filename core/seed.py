"""Reads a seed prompt: a novice's question, an engineer's production prompt, or an earlier run's export."""

import json
import re
from collections.abc import Mapping, Sequence

from core.errors import InputError
from core.labels import LabelReader
from core.prompt import Message, Prompt, Task

MAX_CHARACTERS = 100_000
BARE_CHARACTERS = 300  # A longer seed holds its owner's rules, which no move may rewrite.
_ROLES = ("system", "developer", "user", "assistant")
_HEADING = re.compile(rf"(?:\A|\n\n)\[({'|'.join(_ROLES)})\]\n")
_NAME = r"[^\W\d][\w .-]{0,40}?"
_DOUBLE = re.compile(rf"\{{\{{\s*({_NAME})\s*\}}\}}|\$\{{({_NAME})\}}")
_SINGLE = re.compile(rf"\{{({_NAME})\}}")
_KEY = re.compile(r"""["'`]([\w -]+)["'`](\s*:)?""")
_ANSWER_NAMES = {"label", "answer", "category", "class", "classification", "intent", "sentiment", "result", "topic"}


def placeholders(seed: str) -> dict[str, str]:
    """Each placeholder as written, and its name."""
    text = "\n".join(message["content"] for message in _messages(seed))
    found = {match[0]: match[1] or match[2] for match in _DOUBLE.finditer(text)}
    return found or {match[0]: match[1] for match in _SINGLE.finditer(text) if _plain(match[1]) not in _ANSWER_NAMES}


def read_seed(
    seed: str,
    labels: Sequence[str],
    columns: Sequence[str | int],
    label_column: str | int = "label",
    meanings: Mapping[str, str] | None = None,
) -> Task:
    if not seed.strip():
        raise InputError("The prompt is empty. Write one sentence that says what the model should decide.")
    if len(seed) > MAX_CHARACTERS:
        raise InputError(f"The prompt has {len(seed):,} characters; the limit is {MAX_CHARACTERS:,}. Shorten it.")
    frame, marks = _messages(seed), _match(placeholders(seed), columns)
    text = "\n".join(message["content"] for message in frame)
    reader = LabelReader(labels)
    in_json = "json" in text.lower() or bool(re.search(r'\{\s*"[\w -]+"\s*:', text))
    short = len(text) <= BARE_CHARACTERS and not in_json
    bare = short and not marks and len(frame) == 1
    if not marks:
        marks = {"{input}": tuple(range(len(columns)))}
        first = [{"role": "system", "content": text}] if len(frame) == 1 else frame
        frame = [*first, {"role": "user", "content": "{input}"}]
    slot = next((i for i, message in enumerate(frame) if message["role"] in ("system", "developer")), 0)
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


def _messages(seed: str) -> list[Message]:
    if _HEADING.match(seed):
        pieces = _HEADING.split(seed)[1:]
        return [{"role": role, "content": content} for role, content in zip(pieces[::2], pieces[1::2], strict=True)]
    try:
        parsed = json.loads(seed)
    except (ValueError, RecursionError):
        parsed = None
    listed = parsed.get("messages") if isinstance(parsed, dict) else parsed
    if not (isinstance(listed, list) and listed):
        return [{"role": "user", "content": seed}]
    if not all(isinstance(m, dict) and m.get("role") in _ROLES and isinstance(m.get("content"), str) for m in listed):
        raise InputError('The prompt looks like a list of messages, but each needs a "role" and a text "content".')
    return [{"role": message["role"], "content": message["content"]} for message in listed]


def _match(names: Mapping[str, str], columns: Sequence[str | int]) -> dict[str, tuple[int, ...]]:
    """Which inputs fill each placeholder."""
    places = {_plain(str(column)): place for place, column in enumerate(columns)}
    matched = {mark: (places[_plain(name)],) for mark, name in names.items() if _plain(name) in places}
    if matched:  # Beside a real placeholder, other words in single braces are only words.
        names = {mark: name for mark, name in names.items() if mark in matched or not _SINGLE.fullmatch(mark)}
    if len(set(names.values())) <= 1:
        return dict.fromkeys(names, tuple(range(len(columns))))
    if len(names) == len(columns) and all(isinstance(column, int) for column in columns):
        return {mark: (place,) for place, mark in enumerate(names)}
    if len(matched) < len(names) or len(set(matched.values())) < len(columns):
        raise InputError(
            f"The prompt's placeholders ({', '.join(names)}) do not match the input columns "
            f"({', '.join(map(str, columns))}). Name a column after each placeholder, or write fixed values into the "
            "prompt in place of those that no column fills."
        )
    return dict(matched)


def _answer_field(text: str, reader: LabelReader, label_column: str | int) -> str | None:
    """The JSON key that is shown with a label as its value, or else is named like a label."""
    keys = [key for key in _KEY.finditer(text) if not reader.read(key[1]) or key[2]]
    evidence: dict[str, float] = {}
    for key, following in zip(keys, [*keys[1:], None], strict=True):
        value = text[key.end() : following.start() if following else None].partition("\n")[0]
        named = _plain(key[1]) in {*_ANSWER_NAMES, _plain(str(label_column))}
        shown = len(reader.mentioned(value)) if key[2] else 0
        whole = bool(key[2]) and len(value.split()) <= 3 and shown == 1
        evidence[key[1]] = max(evidence.get(key[1], 0), 1.5 * named + (2 if whole else shown if shown > 1 else 0))
    best = max(evidence, key=lambda name: evidence[name], default=None)
    return best if best and evidence[best] else None


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.rpartition(".")[2].casefold())
