"""The command that the person typed to start this program, for advice that they can copy."""

import os

PROGRAM = os.environ.get("PROMPTJURY_STARTED_AS", "promptjury")  # run.py sets it.
