"""Installs the project from a wheel and from a git URL, and runs the main job outside the checkout with each."""

import csv
import json
import os
import subprocess
import sys
import venv
from pathlib import Path

from tests.provider import Provider

ROOT = Path(__file__).resolve().parents[1]
OURS = ("OPENAI_", "SLACK_", "PROMPTJURY_", "PYTHONPATH")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(OURS)}


def run(folder: Path, *command: object, **settings: str) -> str:
    parts = [str(part) for part in command]
    return subprocess.check_output(
        parts, cwd=folder, env=ENVIRONMENT | settings, stdin=subprocess.DEVNULL, text=True, timeout=600
    )


def install(source: object, home: Path) -> Path:
    """The folder of installed packages."""
    venv.create(home, symlinks=True)
    pip = (sys.executable, "-m", "pip", "--python", home / "bin/python")
    run(home, *pip, "install", "--quiet", "--no-compile", "-c", ROOT / "constraints.txt", source)
    return next(home.glob("lib/*/site-packages"))


def check_contents(packages: Path) -> None:
    for heavy in ("torch", "xllamacpp", "pytest"):
        assert not (packages / heavy).exists(), f"the base install has {heavy}"
    assert (packages / "promptjury_data/manifest.yml").read_bytes() == (ROOT / "manifest.yml").read_bytes()
    tracked = run(ROOT, "git", "ls-files", "bot", "core", "storage").splitlines()
    assert any("migrations/versions" in name for name in tracked)
    missing = [name for name in tracked if not (packages / name).is_file()]
    assert not missing, f"the install lacks {missing}"


def check_main_job(program: Path, examples: Path, folder: Path) -> None:
    table, seed = examples / "tickets.csv", examples / "seed.txt"
    with table.open(encoding="utf-8", newline="") as file:
        truth = {row["text"]: row["label"] for row in csv.DictReader(file)}
    with Provider(truth) as provider:
        settings = provider.environment | {"PROMPTJURY_RUN_USD": "0.06"}
        options = ("--prompt-file", seed, "--review", "never", "--out", "result", "--json")
        result = json.loads(run(folder, program, "optimize", table, *options, **settings))
        assert result["test"]["final"] > result["test"]["seed"], result["test"]
        assert (folder / "result/prompt.txt").read_text(encoding="utf-8").strip() == result["prompt"].strip()
        (folder / "demo").mkdir()
        before = len(provider.answered)
        assert run(folder / "demo", program, "demo", "--exit", **settings).strip()
        assert len(provider.answered) > before, "the demo asked no model"


def main(scratch: Path) -> None:
    run(scratch, sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT)
    for name, source in {"wheel": next(scratch.glob("*.whl")), "git": f"git+{ROOT.as_uri()}"}.items():
        home, empty = scratch / name, scratch / f"{name}-empty"
        empty.mkdir()
        packages = install(source, home)
        check_contents(packages)
        check_main_job(home / "bin/promptjury", packages / "promptjury_data/examples", empty)
        print(f"The {name} install runs the main job.", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
