"""Waiting for another process."""

import time
from contextlib import suppress


def until(condition):
    for _ in range(900):
        with suppress(OSError):
            if value := condition():
                return value
        time.sleep(0.1)
    raise TimeoutError
