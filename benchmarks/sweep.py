"""Times every command, form, button and export, in Slack and in the terminal, on a small and a large input.

The model server is simulated and answers at once, so the times are Prompt Jury's own.
"""

import os
import random
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.service.rig import TRUTH, print_table
from bot.standin import text_of
from core.tables import write_csv
from tests.bot.slack.kit import SEED, Team, inputs
from tests.provider import Provider

ROOT = Path(__file__).parents[1]
PROMPTJURY = [sys.executable, "-m", "bot.cli"]
CALLS = "1500"


@dataclass
class Input:
    truth: dict[str, str]
    seed: str

    @property
    def table(self):
        return write_csv(["text", "label"], list(self.truth.items())[: len(self.truth) * 9 // 10])

    @property
    def new_rows(self):
        return write_csv(["text", "label"], list(self.truth.items())[len(self.truth) * 9 // 10 :])


def large():
    chance, words = random.Random(7), " ".join(TRUTH).split()
    truth = {" ".join(chance.choices(words, k=40)): f"topic_{chance.randrange(30)}" for _ in range(4000)}
    rules = (f"- House note {n}: {' '.join(chance.choices(words, k=16))}" for n in range(200))
    return Input(truth, "\n".join(["Route the message.", *rules]))


class Clock:
    def __init__(self):
        self.seconds, self.size = defaultdict(dict), ""

    @contextmanager
    def __call__(self, name):
        started = time.perf_counter()
        yield
        self.seconds[name][self.size] = f"{time.perf_counter() - started:.2f}"


def in_the_terminal(timed, given, environment, folder):
    for name, data in {"t.csv": given.table, "new.csv": given.new_rows, "seed.txt": given.seed.encode()}.items():
        (folder / name).write_bytes(data)

    def run(name, *arguments, keys=""):
        with timed(name):
            options = {"input": keys, "env": environment, "cwd": folder, "text": True, "capture_output": True}
            done = subprocess.run([*PROMPTJURY, *arguments], **options)
        assert done.returncode == 0, (name, done.stderr)
        return done.stdout

    run("`--help`", "--help")
    run("`inspect`", "inspect", "t.csv")
    run("`inspect` with a prompt", "inspect", "t.csv", "--prompt-file", "seed.txt")
    run(
        "`optimize`, to the first card",
        "optimize",
        "t.csv",
        "--prompt-file",
        "seed.txt",
        "--max-calls",
        CALLS,
        keys="q\n",
    )
    run("`resume`, to the waiting card", "resume", keys="q\n")
    environment = environment | {"VISUAL": "sed -i 1iBe\\ careful."}
    keys = f"m\nw\ng Be brief.\nl {given.seed[:12]}\nt {next(iter(given.truth))}\ne b\nq\n"
    run("the same, with the keys m, w, g, l, t and e", "resume", keys=keys)
    run("the same, with the label check", "resume", keys="c\nq\nq\n")
    run("the same, with a vote, to the next card", "resume", keys="b\nq\n")
    run("`resume --finish`, to the files", "resume", "--finish")
    run("`resume`, writing all files again", "resume", "--out", "again")
    id = next(folder.glob("promptjury-*/")).name.partition("-")[2]
    run("`apply`", "apply", id, "new.csv")
    run("`test`", "test", id, "new.csv")
    run("`check`", "check", id, "task-2")
    run("`list`", "list")
    run("`doctor`", "doctor")
    run("`move`", "move", "sqlite:///moved.db")
    run("`delete`", "delete", id, "--yes")


def in_slack(timed, given, team):
    def done(name, act, shown=lambda: None):
        with timed(name):
            made = act()
            return shown() or made

    def sent(shown, action, answer, **values):
        team.open(shown, action)
        done(f"{action}: submit, to the answer", lambda: team.submit(**values), lambda: team.said(root, answer))

    done("`/optimize`, to the form", team.form)
    files = {"file": team.add_file("t.csv", given.table), "seed_file": team.add_file("s.txt", given.seed.encode())}
    view = done("form, to the preview", lambda: team.fill(reviewers=["U1", "U2"], **files))
    root = done("Start, to the status", team.submit, lambda: team.root(view["private_metadata"]))
    card = done("then to the first card", lambda: team.card(root, 1))
    for word in ("help", "list", "status"):
        done(f"`/optimize {word}`", lambda word=word: team.ask(word))
    done("App Home", team.open_home, lambda: team.until(team.home))
    message = team.share_file(files["file"])
    done("shortcut, to the form", lambda: team.shortcut("optimize_file", message), lambda: team.dialog("keep t.csv"))
    for action in ("examples", "guidance", "lock", "try", "edit"):
        done(f"{action}: open", lambda action=action: team.open(card, action))
    box, text = next((id, box["initial_value"]) for id, box in inputs(team.modal()).items())
    sent(card, "edit", "The edit is scored", **{box: f"Be careful. {text}"})
    sent(card, "guidance", "Guidance for", text="Be brief.")
    sent(card, "lock", "is locked", text=given.seed[:12])
    sent(card, "try", "answer:", input0=next(iter(given.truth)))
    done(
        "label check",
        lambda: team.click(card, "audit"),
        lambda: team.until(lambda: team.find(root, "the label of") + team.find(root, "No doubtful")),
    )
    done("Pause", lambda: team.click(root, "pause"), lambda: team.shows(root, "Paused"))
    done("Resume", lambda: team.click(root, "resume"), lambda: team.shows(root, "waiting for votes"))
    sent(root, "budget", "budget is now", usd=1)
    told = done("vote, to its confirmation", lambda: team.told("U1", lambda: team.click(card, "vote_b")))
    done("then to the tally", lambda: team.shows(card, "1 of 2"))
    done("reason: open and submit", lambda: team.send(told, "reason", text="Clear."))
    done("last vote, to the next card", lambda: team.vote(card, "b", "U2"), lambda: team.card(root, 2))
    result = done(
        "Finish now, to the result and all files", lambda: team.click(root, "finish"), lambda: team.result(root)
    )
    sent(result, "apply", "new-labelled.csv", file=team.add_file("new.csv", given.new_rows))
    sent(result, "retest", "new rows", file=team.add_file("new.csv", given.new_rows))
    sent(result, "model", "On task-2")
    done("Delete", lambda: team.click(root, "delete"), lambda: team.until(lambda: "deleted" in text_of(root)))


class TimedTeam(Team):
    slowest = 0

    def deliver(self, envelope):
        ack = super().deliver(envelope)
        self.slowest = max(self.slowest, ack.seconds)
        return ack


def main():
    terminal, slack = Clock(), Clock()
    for size, given in {"small, s": Input(TRUTH, SEED), "large, s": large()}.items():
        terminal.size = slack.size = size
        with Provider(given.truth) as provider, TimedTeam() as team, TemporaryDirectory() as folder:
            environment = os.environ | provider.environment | team.environment | {"PYTHONPATH": str(ROOT)}
            in_the_terminal(terminal, given, environment, Path(folder))
            with subprocess.Popen(
                [*PROMPTJURY, "serve"], env=environment, cwd=folder, stderr=subprocess.DEVNULL
            ) as app:
                try:
                    with slack("`serve`, to connected"):
                        team.wait_connected()
                    in_slack(slack, given, team)
                finally:
                    app.terminate()
            slack.seconds["slowest acknowledgement"][size] = f"{team.slowest:.2f}"
    for face, clock in {"terminal": terminal, "Slack": slack}.items():
        print_table([{face: name, **times} for name, times in clock.seconds.items()])
        print()


if __name__ == "__main__":
    main()
