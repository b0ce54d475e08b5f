"""A pool in which a long line of calls does not hold up a short one."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from threading import Lock, get_ident
from typing import Any


class TakingTurns(ThreadPoolExecutor):
    """Each submitting thread has a line of its own, and the lines are served in turn."""

    def __init__(self, threads: int, thread_name_prefix: str = "") -> None:
        super().__init__(threads, thread_name_prefix)
        self._lines: dict[int, deque[tuple[Future[Any], Callable[[], Any]]]] = {}
        self._lock = Lock()

    def submit[T](self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        future: Future[T] = Future()
        with self._lock:
            super().submit(self._serve_next)
            self._lines.setdefault(get_ident(), deque()).append((future, partial(fn, *args, **kwargs)))
        return future

    def _serve_next(self) -> None:
        with self._lock:
            line = self._lines.pop(submitter := next(iter(self._lines)))
            future, call = line.popleft()
            if line:
                self._lines[submitter] = line
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(call())
            except BaseException as error:
                future.set_exception(error)
