"""python -m benchmarks.search RIG"""

import typer

from . import audit, recorded, replicate, shapes, timed, tree, votes

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for rig in (
    tree.tree,
    tree.ablation,
    shapes.shapes,
    recorded.recorded,
    recorded.rules,
    timed.timed,
    timed.overhead,
    votes.votes,
    audit.audit,
    replicate.replicate,
):
    app.command()(rig)

if __name__ == "__main__":
    app()
