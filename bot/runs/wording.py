"""What both faces say about a proposal and a run. All of it is plain text."""

from bot.endpoints import is_embedded, is_free, is_priced
from bot.runs.intake import Proposal
from bot.runs.overview import Fact, table_facts
from core.scores import METRIC_NAMES
from core.search.budget import needs
from core.search.lab import Lab
from core.spend import NO_LIMIT, Spend
from core.split import by_label
from core.text import counted, dollars
from storage.tables import Run

FEW_TEST_ROWS = 50
HOW_TO_SHIP = "This is for reading. Ship prompt.txt, which has all of it, laid out exactly as it was scored."


def proposal_facts(proposal: Proposal) -> list[Fact]:
    lab = proposal.lab
    train, ranking, test = len(lab.train), sum(map(len, lab.validation())), len(lab.test)
    split = f"{train} to learn from, {ranking} to rank prompts on, {test} kept for the final test."
    if train + ranking + test < len(proposal.table.rows):
        split += " They are sampled by label, to suit the budget."
    if lab.split.uses_folds:
        split += " With so few rows, those outside the test take turns at both jobs, in three folds."
    if test < FEW_TEST_ROWS:
        split += f" A test on {test} rows can show a large gain, but not one under about {1 / test**0.5:.2f}."
    if (tested := len(by_label(lab.test))) < (labels := len(by_label(lab.split.test))):
        split += f" The test has room for only {tested} of {labels} labels."
    if lone := sum(count == 1 for count in proposal.table.label_counts.values()):
        split += f" {counted(lone, 'label')} with a single row can be learned from but not scored."
    models = f"{lab.models.task.name} labels the rows, and {lab.models.optimizer.name} writes prompts."
    if is_embedded(lab.models):
        models += " An embedded model is downloaded once, several GB, and may take minutes to write one prompt."
    return [
        *table_facts(proposal.table),
        ("Split", split),
        ("Answer", lab.task.describe_answer()),
        ("Models", models),
        ("Cost", _cost_text(lab, proposal.budget)),
    ]


def _cost_text(lab: Lab, budget: Spend) -> str:
    priced, rounds = is_priced(lab.models), lab.plan.rounds
    cost = f"At most {cap_text(budget, priced)}."
    if not priced:
        cost += " The models' prices are unknown."
    elif is_free(lab.models):
        cost += " They cost nothing."
    paid = max(sum(needs(lab, count).fits(budget) for count in range(1, rounds + 1)), 1)
    if paid < rounds:
        return f"{cost} The budget covers about {paid} of the {rounds} rounds."
    likely = min(needs(lab, rounds).usd, budget.usd)
    return f"{cost} The run should take under {dollars(likely)}." if priced and likely else cost


def cap_text(cap: Spend, priced: bool) -> str:
    limits = [dollars(cap.usd)] * bool(cap.usd) if priced else [counted(cap.tokens, "token")]
    return " and ".join([counted(cap.calls, "call"), *limits] if cap.calls < NO_LIMIT else limits)


def spent_text(spent: Spend, priced: bool) -> str:
    amount = dollars(spent.usd) if priced else f"{counted(spent.tokens, 'token')}, price unknown"
    return f"{counted(spent.calls, 'call')}, {amount}"


def state_text(run: Run) -> str:
    progress = run.progress
    if run.is_over:
        return run.state.capitalize()
    if run.paused:
        return "Paused"
    if progress.testing or run.finishing:
        return "Testing the chosen prompt"
    doing = "waiting for votes" if run.state == "waiting" else "searching"
    return f"Round {progress.round} of {progress.last_round}: {doing}"


def run_facts(run: Run) -> list[Fact]:
    progress, metric, priced = run.progress, METRIC_NAMES[run.setup.plan.metric], run.setup.priced
    facts = [("State", state_text(run) + (f". {run.paused}" if run.paused and not run.is_over else ""))]
    if progress.score is not None:
        scores = f"{progress.score:.2f} (seed {progress.seed_score:.2f}), {counted(progress.prompts, 'prompt')} tried"
        facts.append((f"Champion's validation {metric}", scores))
    if run.result and run.state == "finished":
        facts.append((f"Test {metric}", f"{run.result.test.final.score:.2f} (seed {run.result.test.seed.score:.2f})"))
    return [*facts, ("Spent", f"{spent_text(run.account.spent, priced)} (budget: {cap_text(run.account.cap, priced)})")]
