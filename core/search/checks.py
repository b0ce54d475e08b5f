"""What makes a new prompt unfit to be scored."""

import re
from collections.abc import Sequence

from core.prompt import Prompt, Task
from core.seed import placeholders

_NAMED = re.compile(
    r"""\b(?:label(?:l?ed)?|classif(?:y|ied)|answer|choose|output)(?: (?:it|them|these|as|with|is|the|label))* """
    r"""["'`“]([\w -]+)["'`”]""",
    re.I,
)
_IDENTIFIER = re.compile(r"\b[a-z]+(?:_[a-z]+)+\b")


def fault(task: Task, parent: Prompt, child: Prompt, locks: Sequence[str]) -> str | None:
    """Why the child cannot stand in for its parent, if it cannot."""
    old, new = task.readable(parent), task.readable(child)
    if not (child.owned.strip() or child.instruction):
        return "it is empty"
    if changed := [mark for mark in task.placeholders if new.count(mark) != old.count(mark)]:
        return f"the placeholder {changed[0]} must stay as it is"
    if added := placeholders(task.editable(child)).keys() - placeholders(task.editable(parent)).keys():
        return f"no column fills {min(added)}"
    if task.field and task.field in old and task.field not in new:
        return f'the answer\'s field "{task.field}" must stay'
    if any(lock in old and lock not in new for lock in locks):
        return "it changes a locked passage"
    return None


def names_unknown_label(task: Task, parent: Prompt, child: Prompt) -> bool:
    written, known = task.editable(child.but(owned="")), task.readable(parent).casefold()
    names = _NAMED.findall(written)
    if any("_" in label for label in task.labels):
        names += _IDENTIFIER.findall(written)
    return any(name.casefold() not in known and not task.reader.mentioned(name) for name in names)
