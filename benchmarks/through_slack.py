"""Takes a task from /optimize through two voted cards to its result, on the models that the environment names.

The voter is simulated: it prefers the prompt with the higher validation score.
"""

import argparse
import json
import time
from pathlib import Path

from bot.demo import demonstration
from bot.runs import wording
from bot.standin import text_of


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.through_slack", description=__doc__)
    parser.add_argument("table", type=Path, help="TASK.csv, with seeds.json beside it")
    parser.add_argument("--calls", type=int, default=500)
    args = parser.parse_args()
    seed = json.loads(args.table.with_name("seeds.json").read_bytes())[args.table.stem]
    started = time.monotonic()

    with demonstration() as (slack, jury):

        def message(*texts):
            def find():
                time.sleep(1)
                return next((m for m in slack.messages if any(text in text_of(m) for text in texts)), None)

            found = slack.wait(find, float("inf"))
            print(f"\n--- after {time.monotonic() - started:.0f} s\n{text_of(found)}", flush=True)
            return found

        print(slack.page_url, flush=True)
        slack.command("/optimize")
        slack.wait(slack.modal)
        slack.submit(file=slack.add_file(args.table.name, args.table.read_bytes()), seed=seed, calls=args.calls)
        print(text_of(slack.wait(lambda: "submit" in slack.modal() and slack.modal())), flush=True)
        slack.submit()
        for round in (1, 2):
            card = message(f"Round {round} of 5: which", "The result", "State: Paused")
            [run] = jury.runs.newest()
            if poll := run.open_card:
                slack.click(card, "vote_b" if poll.card.b.score > poll.card.a.score else "vote_a")
                slack.wait(lambda run=run, round=round: jury.runs.get(run.id).cards[round - 1].closed_at)
        if not jury.runs.get(run.id).is_over:
            slack.click(slack.messages[0], "finish")
        message("The result", "State: Paused")
        print(*(f"{name}: {value}" for name, value in wording.run_facts(jury.runs.get(run.id))), sep="\n")
        for node in jury.runs.search(run.id).tree.nodes:
            print(f"node {node.id}, child of {node.parent}, {node.move}: {node.reward:.2f} on {len(node.answers)} rows")


if __name__ == "__main__":
    main()
