"""GEPA, rewriting the system message."""

from types import SimpleNamespace
from typing import Any

import gepa
from gepa.adapters.default_adapter.default_adapter import EvaluationResult

from .attempt import Attempt
from .models import OPTIMIZER_MAX_TOKENS, OPTIMIZER_MODEL, text_of
from .tasks import Prompt

# The default is 3. One reflection costs as much as a hundred rows, so it should see most labels and be fairly tested.
MINIBATCH = 10


def optimize(attempt: Attempt) -> Prompt:
    def answer(messages: list[dict[str, str]]) -> str:
        return text_of(attempt.chat(attempt.held.parameters | {"messages": messages}))

    def reflect(prompt: str) -> str:
        request = {"model": OPTIMIZER_MODEL, "temperature": 0.7, "max_tokens": OPTIMIZER_MAX_TOKENS}
        return text_of(attempt.chat(request | {"messages": [{"role": "user", "content": prompt}]}))

    def note(event: dict[str, Any]) -> None:
        if event["is_best_program"]:
            attempt.hold(Prompt.of(event["candidate"]["system"]), event["average_score"])

    train, validation = (
        [{"input": row.text, "answer": row.label, "additional_context": {}} for row in rows]
        for rows in attempt.task.split()
    )
    gepa.optimize(
        {"system": attempt.task.instruction},
        train,
        validation,
        task_lm=answer,
        evaluator=_evaluate,
        reflection_lm=reflect,
        reflection_minibatch_size=MINIBATCH,
        cache_evaluation=True,
        stop_callbacks=lambda _: attempt.over_budget or attempt.ledger.outage,
        callbacks=[SimpleNamespace(on_valset_evaluated=note)],
    )
    return attempt.held


def _evaluate(row: dict[str, Any], answer: str) -> EvaluationResult:
    if answer == row["answer"]:
        return EvaluationResult(1.0, f"Correct: the label is {answer}.")
    return EvaluationResult(0.0, f"Wrong: the label is {row['answer']}, not {answer}.")
