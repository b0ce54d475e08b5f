"""Opens a text in the person's own editor."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from core.errors import InputError

STANDARD_ERROR = 2


def edit(text: str) -> str:
    usual = next(filter(shutil.which, ("nano", "vi", "notepad")), "vi")
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or usual
    with TemporaryDirectory() as folder:
        path = Path(folder, "prompt.txt")
        path.write_bytes(text.encode())
        try:
            # Standard output may be a pipe that waits for JSON.
            subprocess.run([*shlex.split(editor, posix=os.name != "nt"), path], stdout=STANDARD_ERROR, check=True)
            edited = path.read_bytes().decode("utf-8-sig", errors="replace")
        except OSError, ValueError, subprocess.CalledProcessError:
            raise InputError(f"The editor, {editor}, failed, so nothing changed. EDITOR names another.") from None
    # Editors add a last line break of their own.
    return edited.rstrip("\r\n") + text[len(text.rstrip("\r\n")) :]
