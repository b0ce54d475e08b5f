"""DSPy's MIPROv2, choosing the system message and the examples."""

import logging
import os
from contextlib import suppress
from typing import Any

import dspy
from dspy.lm15 import Message
from dspy.teleprompt import MIPROv2

from .attempt import Attempt
from .models import OPTIMIZER_MAX_TOKENS, OPTIMIZER_MODEL, TIMEOUT
from .tasks import Prompt, Row, Task

INSTRUCTIONS, EXAMPLE_SETS = 3, 6  # As in its "light" setting.
MINIBATCH, TRIALS_PER_VALIDATION = 25, 3
MOST_TRIALS = 60  # The budget or the candidates run out sooner.
SUMMARY_ROWS = 30  # In one call. The default ten calls would use most of the budget before the first trial.


class PlainAdapter(dspy.Adapter):
    """The seed's layout, without the field markers that a small task model cannot follow."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.task = task

    def format(self, signature: Any, demos: list[Any], inputs: dict[str, Any]) -> dspy.adapters.Prompt:
        system, *turns = _prompt(self.task, signature, demos).request(inputs["text"])["messages"]
        messages = [getattr(Message, turn["role"])(turn["content"]) for turn in turns]
        return dspy.adapters.Prompt(messages, system["content"])

    def parse(self, signature: Any, completion: str) -> dict[str, str]:
        return {"label": completion.strip()}


class SearchOverError(Exception):
    """Ends the search, as MIPROv2 has no cap of its own, and fails once it has scored all its candidates."""


class Capped(MIPROv2):
    attempt: Attempt

    def _propose_instructions(self, program: Any, trainset: list[Any], *args: Any, **kwargs: Any) -> Any:
        with dspy.context(adapter=dspy.ChatAdapter()):  # The optimizer model can follow field markers.
            return super()._propose_instructions(program, trainset[:SUMMARY_ROWS], *args, **kwargs)

    def _perform_full_evaluation(self, trial: int, trials: int, tried: dict, scored: dict, *args: Any) -> Any:
        if tried.keys() <= scored.keys():
            if len(scored) == INSTRUCTIONS * EXAMPLE_SETS:
                raise SearchOverError
            scored.popitem()  # Scoring one again is free from the cache, and lets the trials go on.
        score, best, calls = super()._perform_full_evaluation(trial, trials, tried, scored, *args)
        if (prompt := _prompt(self.attempt.task, best.signature, best.demos)) != self.attempt.held:
            self.attempt.hold(prompt, score / 100)
        return score, best, calls

    def _select_and_insert_instructions_and_demos(self, *args: Any) -> Any:
        if self.attempt.over_budget:
            raise SearchOverError
        return super()._select_and_insert_instructions_and_demos(*args)


def optimize(attempt: Attempt) -> Prompt:
    def model(model: str, **parameters: Any) -> dspy.LM:
        return dspy.LM(
            f"openai/{model}", "chat", api_base=attempt.url, api_key=attempt.key, timeout=TIMEOUT, **parameters
        )

    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "true"  # Or DSPy would fetch a price list from the web.
    # A new cache for each run: a repeated request is free, as it is for DSPy's users, but nothing is inherited.
    dspy.configure_cache(enable_disk_cache=False, enable_memory_cache=True)
    train, validation = (
        [dspy.Example(**row._asdict()).with_inputs("text") for row in rows] for rows in attempt.task.split()
    )
    search = Capped(
        metric=lambda row, answer, trace=None: answer.label == row.label,
        task_model=model(**attempt.held.parameters),
        prompt_model=model(OPTIMIZER_MODEL, max_tokens=OPTIMIZER_MAX_TOKENS),
        init_temperature=0.7,
        auto=None,
        num_candidates=EXAMPLE_SETS,
        max_labeled_demos=10,  # The default of 4 would leave most labels without an example.
        num_threads=1,
    )
    search.attempt, search.num_instruct_candidates = attempt, INSTRUCTIONS
    logging.getLogger("optuna.study").setLevel(logging.ERROR)  # It would log the end of the budget as a crash.
    with dspy.context(adapter=PlainAdapter(attempt.task)), suppress(SearchOverError):
        search.compile(
            dspy.Predict(dspy.Signature("text -> label", attempt.task.instruction)),
            trainset=train,
            valset=validation,
            num_trials=MOST_TRIALS,
            minibatch_size=min(MINIBATCH, len(validation)),
            minibatch_full_eval_steps=TRIALS_PER_VALIDATION,
            view_data_batch_size=SUMMARY_ROWS,
            program_aware_proposer=False,  # Two more calls for each instruction, to describe a one-step program.
        )
    return attempt.held


def _prompt(task: Task, signature: Any, demos: list[Any]) -> Prompt:
    instruction = signature.instructions
    if not all(label in instruction for label in task.labels):  # In DSPy the output's type would still list them.
        instruction += f"\n\n{task.answer_rule}"
    return Prompt.of(instruction, [Row(demo["text"], demo["label"]) for demo in demos])
