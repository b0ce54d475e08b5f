"""`promptjury` commands as processes of their own, each with its log in a file."""

import multiprocessing
import os
import secrets
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    ["__main__", "bot.cli", "bot.service", "alembic.command", "matplotlib.figure", "openai.resources", "psycopg"]
)


class Process:
    """Unless it is `cold`, it is forked with the libraries already imported, which spares each start seconds of CPU."""

    def __init__(self, arguments, environment, folder, *, cold=False):
        self._log_file = folder / f"{secrets.token_hex(5)}.log"
        self._log_file.touch()
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("OPENAI_", "SLACK_", "PROMPTJURY_"))}
        environment = inherited | environment | {"PYTHONPATH": str(ROOT)}
        self._process = FORKS.Process(target=_become, args=([*map(str, arguments)], environment, self._log_file, cold))
        self._process.start()
        self.pid, self.terminate = self._process.pid, self._process.terminate

    @property
    def log(self):
        return self._log_file.read_text()

    def ready(self):
        wait(lambda: "Serving" in self.log or not self._process.is_alive())
        assert self._process.is_alive(), self.log
        return self

    def exit_code(self):
        self._process.join()
        return self._process.exitcode

    def kill(self):
        self._process.kill()
        self._process.join()


def _become(arguments, environment, log_file, cold):
    os.chdir(log_file.parent)
    os.environ.clear()
    os.environ.update(environment)
    with log_file.open("w") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)
    if cold:
        os.execv(sys.executable, [sys.executable, "-m", "bot.cli", *arguments])
    from bot.cli import main

    sys.argv[1:] = arguments
    main()


def wait(condition, timeout=300, every=0.1):
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting after {timeout} s.")
        time.sleep(every)
    return value
