"""Prompt Jury, run through its command line as a user would."""

import csv
import json
import os
import shlex
import subprocess

from .attempt import Attempt
from .models import EMBEDDING_MODEL, OPTIMIZER_MODEL, TASK_MODEL
from .tasks import Prompt, Row

OPTIONS = ["--review", "never", "--max-calls", "600"]


def optimize(attempt: Attempt, options: str = "") -> Prompt:
    output = attempt.folder / "output.json"
    if not output.exists():
        output.write_bytes(_run(attempt, shlex.split(options)))
    result = json.loads(output.read_bytes())
    return Prompt(result["messages"], result["parameters"])


def _run(attempt: Attempt, options: list[str]) -> bytes:
    table, database = attempt.folder / "table.csv", attempt.folder / "promptjury.db"
    with table.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([Row._fields, *attempt.task.table])
    settings = {
        "OPENAI_BASE_URL": attempt.url,
        "OPENAI_API_KEY": attempt.key,
        "PROMPTJURY_TASK_MODEL": TASK_MODEL,
        "PROMPTJURY_OPTIMIZER_MODEL": OPTIMIZER_MODEL,
        "PROMPTJURY_EMBEDDING_MODEL": EMBEDDING_MODEL,
        "PROMPTJURY_DATABASE_URL": f"sqlite:///{database}",
    }
    start = ["optimize", str(table), "--prompt", attempt.task.seed, *OPTIONS, *options]
    command = [*attempt.promptjury, *(["resume"] if database.exists() else start), "--json"]
    # In its own folder, so that it reads no .env and its exports stay with the other work files.
    return subprocess.check_output(command, env=os.environ | settings, cwd=attempt.folder)
