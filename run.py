"""Sets Prompt Jury up in `.venv` and runs it, with nothing but Python.

python3 run.py demo    any `promptjury` command
python3 run.py test    the tests; further arguments go to pytest
"""

# Python 3.6 must be able to parse this file, so that it can say that it is too old.
import hashlib
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from shlex import quote

OLDEST_PYTHON = (3, 15)
if sys.version_info < OLDEST_PYTHON:
    sys.exit(
        f"Prompt Jury needs Python {OLDEST_PYTHON[0]}.{OLDEST_PYTHON[1]} or later, "
        f"and this is {sys.version.split()[0]}. "
        "Install a newer one from https://www.python.org/downloads/ and run this again with it."
    )

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
WINDOWS = os.name == "nt"
PROGRAMS = VENV / ("Scripts" if WINDOWS else "bin")
PYTHON = PROGRAMS / ("python.exe" if WINDOWS else "python")
UNFINISHED = VENV / "install-unfinished"
SETTING = re.compile(r"""^[ \t]*(?:export +)?(\w+)[ \t]*=[ \t]*["']?[^\s"'#]""", re.MULTILINE)


def needs_embedded_model() -> bool:
    """Whether the task model or the optimizer model has neither an endpoint nor a key."""
    dotenv = Path(".env").read_text(encoding="utf-8-sig", errors="replace") if Path(".env").is_file() else ""
    names = {name.upper() for name in [*SETTING.findall(dotenv), *filter(os.environ.get, os.environ)]}
    shared, task, optimizer = (
        names & {f"{prefix}_API_KEY", f"{prefix}_BASE_URL"}
        for prefix in ("OPENAI", "PROMPTJURY_TASK", "PROMPTJURY_OPTIMIZER")
    )
    return not (shared or (task and optimizer))


def fingerprint() -> str:
    """What an install depends on. The folder counts, as the install points into it."""
    files = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    return hashlib.sha256(os.fsencode(ROOT) + files).hexdigest()


def is_installed(extra: str) -> bool:
    stamps = VENV.glob(f"installed-{extra or '*'}")  # Each extra brings the base install with it.
    return PYTHON.exists() and not UNFINISHED.exists() and any(stamp.read_text() == fingerprint() for stamp in stamps)


def succeeds(*command: object, quietly: bool = False) -> bool:
    output = subprocess.DEVNULL if quietly else sys.stderr  # Standard output is kept for `--json`.
    return subprocess.call([str(part) for part in command], cwd=ROOT, stdout=output, stderr=output) == 0


def make_venv() -> None:
    if not succeeds(sys.executable, "-c", "import ensurepip, venv", quietly=True):
        sys.exit("This Python lacks its venv module. On Debian or Ubuntu, run: sudo apt install python3-venv")
    # Files that an install left half written, or that belong to another Python, cannot be trusted.
    if not succeeds(sys.executable, "-m", "venv", "--clear", VENV):
        sys.exit(f"Could not make {VENV}. Check that the folder can be written to and that the disk has room.")


def install(extra: str) -> None:
    print(f"Installing Prompt Jury in {VENV}. This takes a minute or two, once.", file=sys.stderr)
    pip = (PYTHON, "-m", "pip", "--disable-pip-version-check")
    is_usable = f"import pip, sys; sys.exit(sys.version_info < {OLDEST_PYTHON})"
    if UNFINISHED.exists() or not PYTHON.exists() or not succeeds(PYTHON, "-c", is_usable, quietly=True):
        make_venv()
    UNFINISHED.touch()
    if not succeeds(*pip, "install", "--quiet", "-c", "constraints.txt", "-e", f".[{extra}]" if extra else "."):
        advice = " Or set OPENAI_API_KEY or OPENAI_BASE_URL, to do without the embedded model." * (extra == "local")
        sys.exit(f"The install failed; pip's reason is above. Check the network and run this again.{advice}")
    (VENV / f"installed-{extra or 'base'}").write_text(fingerprint())
    UNFINISHED.unlink()


def hand_over(command: list[str]) -> None:
    """Become the command, so that signals and the exit status are its own."""
    os.environ["PATH"] = os.pathsep.join([str(PROGRAMS), os.environ.get("PATH", "")])
    if not WINDOWS:
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Windows has no exec, and sends Ctrl-C to both processes.
    sys.exit(subprocess.call(command))


def main(arguments: list[str]) -> None:
    testing = arguments[:1] == ["test"]
    extra = "dev" if testing else "local" if needs_embedded_model() else ""
    if not is_installed(extra):
        install(extra)
    if testing:
        os.chdir(ROOT)
        workers = min((os.cpu_count() or 1) + 1, 4)  # One more than the cores, as flow tests often wait.
        hand_over([str(PYTHON), "-m", "pytest", "-n", str(workers), "--dist", "worksteal", *arguments[1:]])
    os.environ["PROMPTJURY_STARTED_AS"] = f"{'python' if WINDOWS else 'python3'} {quote(sys.argv[0])}"
    hand_over([str(PROGRAMS / ("promptjury.exe" if WINDOWS else "promptjury")), *arguments])


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("Stopped. Run the same command to finish the install.")
    except OSError as error:
        sys.exit(f"Could not set Prompt Jury up: {error}. Check the folder's permissions, or delete {VENV} and retry.")
