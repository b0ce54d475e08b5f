"""GEPA against the simulated provider, under the peers' Python. Prints its calls and its seconds."""

import csv
import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import Request, urlopen

import gepa
from gepa.adapters.default_adapter.default_adapter import DefaultAdapter, EvaluationResult
from gepa.strategies.proposal_sampling import PxNSampling

VALIDATION_ROWS = 60  # As many as ours uses at 600 calls.


class Model:
    """Stands where GEPA's LiteLLM client does, which would add its own time to GEPA's."""

    def __init__(self, name: str) -> None:
        self.name, self.asked = name, []

    def __call__(self, prompt: str | list[dict[str, str]]) -> str:
        self.asked.append(prompt)
        messages = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt
        body = json.dumps({"model": self.name, "messages": messages}).encode()
        with urlopen(Request(f"{os.environ['OPENAI_BASE_URL']}/chat/completions", body)) as response:
            return json.load(response)["choices"][0]["message"]["content"]

    def batch_complete(self, prompts: list, max_workers: int = 32) -> list[str]:
        with ThreadPoolExecutor(max_workers) as pool:
            return list(pool.map(self, prompts))


class ParallelAdapter(DefaultAdapter):
    def batch_evaluate(self, items: list) -> list:
        with ThreadPoolExecutor(32) as pool:
            return list(pool.map(lambda item: self.evaluate(item[1], item[0], capture_traces=True), items))


def evaluate(row: dict, answer: str) -> EvaluationResult:
    return EvaluationResult(float(answer == row["answer"]), f"The label is {row['answer']}.")


def main(table: str, seed: str, setup: str, calls: str, random_seed: str) -> None:
    with Path(table).open(encoding="utf-8", newline="") as file:
        rows = [{"input": r["text"], "answer": r["label"], "additional_context": {}} for r in csv.DictReader(file)]
    task, optimizer, parallel = Model("task"), Model("optimizer"), setup == "parallel"
    adapter = ParallelAdapter(task, evaluate, max_litellm_workers=32) if parallel else DefaultAdapter(task, evaluate)
    adapter._lm = task
    start = time.monotonic()
    gepa.optimize(
        {"system": seed},
        rows[VALIDATION_ROWS:],
        rows[:VALIDATION_ROWS],
        adapter=adapter,
        reflection_lm=optimizer,
        sampling_strategy=PxNSampling(2, 5) if parallel else None,  # Ten proposals of three rows fill the server.
        stop_callbacks=lambda _: len(task.asked) + len(optimizer.asked) >= int(calls),
        seed=int(random_seed),
    )
    print(json.dumps([len(task.asked) + len(optimizer.asked), time.monotonic() - start]))


if __name__ == "__main__":
    main(*sys.argv[1:])
