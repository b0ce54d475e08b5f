"""Reads the person's files, and writes ours without overwriting theirs."""

import hashlib
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from bot.cli.options import typed
from core.errors import InputError
from core.tables import MAX_BYTES, check_size, decode

RECORD = ".promptjury"  # Digests of the files that we wrote in a folder. Only those may be replaced.


def read(path: Path) -> bytes:
    with _explained(f"{path} cannot be read", "Check the path."), path.open("rb") as file:
        check_size(os.fstat(file.fileno()).st_size)
        return file.read(MAX_BYTES + 1)  # A pipe has no size to check.


def seed(text: str | None, path: Path | None) -> str:
    """Empty if neither was given."""
    if text is not None and path:
        raise InputError("Give only one of --prompt and --prompt-file.")
    if path:
        text = decode(raw) if (raw := read(path)) else ""
    if text is not None and not text.strip():
        raise InputError("The prompt is empty. Write what the model should decide, or give none to have one drafted.")
    return typed(text or "")


def check_folder(folder: Path | None) -> None:
    """Refuse, before anything is spent, a folder that the files could not go to."""
    folder = (folder or Path()).absolute()
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not (os.access(nearest, os.W_OK | os.X_OK) and nearest.is_dir()):
        raise InputError(f"{nearest} is not a folder that can be written to. Choose another with --out.")


def unused(path: Path, replaceable: Collection[str] = ()) -> Path:
    """The path, or the first of `name-2`, `name-3` and so on that is free or holds a file with one of these digests."""
    names = (path.with_stem(f"{path.stem}-{number}") if number > 1 else path for number in count(1))
    return next(name for name in names if not os.path.lexists(name) or _is_one_of(name, replaceable))


def write(path: Path, content: bytes) -> Path:
    with _writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return path


def write_all(folder: Path, files: Mapping[str, bytes]) -> dict[str, Path]:
    """Where each file went. What an earlier result left in the folder is replaced, unless it was edited."""
    record, digests = folder / RECORD, {name: _digest(content) for name, content in files.items()}
    with _writing(folder):
        lines = record.read_text(errors="replace").splitlines() if record.is_file() else []
        earlier = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
        for path in folder.glob("*"):
            if path.name in earlier and _is_one_of(path, [earlier[path.name]]):
                path.unlink()
        paths = {name: unused(folder / name, [digest]) for name, digest in digests.items()}
        ours = [name for name, path in paths.items() if not path.exists()]
        for name in ours:
            write(paths[name], files[name])
        record.write_text("".join(f"{digests[name]}  {paths[name].name}\n" for name in ours))
    return paths


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _is_one_of(path: Path, digests: Collection[str]) -> bool:
    return bool(digests) and path.is_file() and not path.is_symlink() and _digest(path.read_bytes()) in digests


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    with _explained(f"{path} cannot be written", "The replies are stored, so trying again with --out is free."):
        yield


@contextmanager
def _explained(what: str, fix: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{what}: {(error.strerror or str(error)).lower()}. {fix}") from None
