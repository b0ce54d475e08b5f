"""Runs one contender on one task, and judges its prompt on rows that it never saw."""

import json
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from urllib.request import urlopen
from uuid import uuid4

from .attempt import Attempt, log
from .contenders import CONTENDERS
from .ledger import Ledger
from .models import post, text_of, usage_of
from .proxy import proxy
from .results import Result, path_of
from .tasks import Prompt, Row, Task

WORK = Path(__file__).resolve().parents[1] / ".work" / "live"
ASSUMED_SPEND = 0.04  # USD, until Prompt Jury has a result on the task.


@dataclass(frozen=True)
class Rig:
    server: str
    work: Path
    results: Path
    promptjury: list[str]

    def run(self, task: Task, name: str) -> None:
        contender, budget = CONTENDERS[name], self._budget(task, name)
        if (done := Result.load(self.results, task.name, name)) and done.budget == budget:
            return
        log.info("%s on %s: optimizing", name, task.name)
        folder = self.work / task.name / (contender.continues or name)
        folder.mkdir(parents=True, exist_ok=True)
        ledger = Ledger(folder / "ledger.jsonl", replay=budget is not None)
        key = f"{name}/{task.name}/{uuid4().hex[:6]}"  # New at each start, so that its meter starts at zero.
        with proxy(self.server, key, task.labels, ledger) as url:
            attempt = Attempt(task, folder, url, key, ledger, budget, self.promptjury)
            prompt = contender.optimize(attempt)
        (folder / f"{name}.prompt.json").write_text(json.dumps(asdict(prompt), indent=2))
        self._audit(key, ledger, peer=budget is not None)

        log.info("%s on %s: judging", name, task.name)
        judging = Ledger(folder / "judging.jsonl", replay=True)
        predictions = predict(self.server, task, prompt, task.judging, judging)
        calls = ledger.within(budget)
        Result(
            budget=budget,
            spend=round(sum(call.cost for call in calls), 6),
            usage=usage_of(calls),
            history=attempt.history,
            prompt_tokens_per_row=round(fmean(call.input for call in judging.calls), 1),
            cost_per_1000_rows=round(1000 * fmean(call.cost for call in judging.calls), 6),
            predictions=predictions,
        ).save(self.results, task.name, name)

    def forget(self, task: Task, name: str) -> None:
        shutil.rmtree(self.work / task.name / name, ignore_errors=True)
        path_of(self.results, task.name, name).unlink(missing_ok=True)

    def _budget(self, task: Task, name: str) -> float | None:
        if not (times := CONTENDERS[name].times_our_spend):
            return None
        ours = Result.load(self.results, task.name, "ours")
        return round(times * (ours.spend if ours else ASSUMED_SPEND), 6)

    def _audit(self, key: str, ledger: Ledger, *, peer: bool) -> None:
        if peer and ledger.outage:
            raise SystemExit(f"{key}: the server was away, and a peer scores such calls as wrong. Run this again.")
        with urlopen(self.server.removesuffix("/v1") + "/usage") as response:
            metered = json.load(response).get(key, {})
        if metered != (charged := usage_of(ledger.bought)):
            raise SystemExit(f"{key}: the server metered {metered}, but the ledger has {charged}.")


def predict(server: str, task: Task, prompt: Prompt, rows: list[Row], ledger: Ledger) -> list[str]:
    with proxy(server, "judge", task.labels, ledger) as url:
        return [text_of(post(f"{url}/chat/completions", "judge", prompt.request(row.text))) for row in rows]
