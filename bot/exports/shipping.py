"""The prompt in the forms that a program uses."""

import inspect
import json

from bot.endpoints import EMBEDDED, OPENAI_URL
from bot.exports.templates import render
from core import labels
from core.prompt import Task
from core.search.result import Result


def prompt_json(task: Task, result: Result) -> bytes:
    described = {
        "messages": result.messages,
        "parameters": result.parameters,
        "placeholders": {mark: [task.columns[index] for index in which] for mark, which in task.placeholders.items()},
        "labels": task.labels,
        "answer_field": task.field,
    }
    return f"{json.dumps(described, indent=2, ensure_ascii=False)}\n".encode()


def snippet(task: Task, result: Result, endpoint: str) -> bytes:
    """It holds the label reader's own source. The endpoint is left out, as a URL can carry a key."""
    _, imports, reader = inspect.getsource(labels).split("\n\n", 2)
    return render(
        "classify.py.jinja",
        server={EMBEDDED: "embedded", OPENAI_URL: "openai"}.get(endpoint, "own"),
        columns=list(task.columns),
        labels=list(task.labels),
        field=task.field,
        messages=result.messages,
        parameters=result.parameters,
        placeholders={
            mark: [(task.caption(index) if len(which) > 1 else "", index) for index in which]
            for mark, which in task.placeholders.items()
        },
        imports=imports,
        reader=reader.strip(),
    )
