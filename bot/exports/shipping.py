"""The prompt in the forms that a program uses."""

import json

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
