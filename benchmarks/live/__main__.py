"""Run the Live rig, or print its tables. Stop it at any point: the same command carries on."""

import logging
import shlex
import shutil
import signal
from pathlib import Path

from .arguments import parser_for
from .contenders import CONTENDERS
from .report import report
from .rig import WORK, Rig
from .tasks import Task

HERE = Path(__file__).resolve().parent
TASKS = ["banking10", "tales_emotion", "clinc_work"]
# Ours goes before the peers, since its spend is their budget.
RUN_BY_DEFAULT = ["seed", "examples", "ours", "ours-no-examples", "gepa", "mipro"]


def main() -> None:
    parser = parser_for("benchmarks.live", __doc__, needs_server=False)
    parser.add_argument("--tasks", nargs="+", default=TASKS, metavar="TASK")
    parser.add_argument("--contenders", nargs="+", choices=CONTENDERS, help="run in the order given")
    parser.add_argument("--promptjury", default="promptjury", metavar="COMMAND")
    parser.add_argument("--work", type=Path, default=WORK, help="folder for work files")
    parser.add_argument("--results", type=Path, default=HERE / "results", help="folder for results")
    parser.add_argument("--forget", action="store_true", help="delete the named contenders' runs, and run nothing")
    parser.add_argument("--report", action="store_true", help="print the tables, and run nothing")
    args = parser.parse_args()
    if not (args.server or args.report or args.forget):
        parser.error("give --server, --report or --forget")
    if args.forget and not args.contenders:
        parser.error("--forget needs --contenders")
    try:
        tasks = [Task.load(args.data, name) for name in args.tasks]
    except FileNotFoundError as error:
        parser.error(f"{error.filename} does not exist")
    if args.report:
        print(report(args.results, tasks, args.contenders or list(CONTENDERS)))
        return

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    rig = Rig((args.server or "").rstrip("/"), args.work.resolve(), args.results, _command(args.promptjury))
    # As an exit and not a sudden death, so that a child process ends too and the reply in flight is kept.
    signal.signal(signal.SIGTERM, lambda number, _: parser.exit(128 + number))
    for name in args.contenders or RUN_BY_DEFAULT:
        for task in tasks:
            (rig.forget if args.forget else rig.run)(task, name)


def _command(text: str) -> list[str]:
    """The program's path is made absolute, since it runs in another folder."""
    program, *arguments = shlex.split(text)
    found = shutil.which(program)
    return [str(Path(found).absolute()) if found else program, *arguments]


if __name__ == "__main__":
    main()
