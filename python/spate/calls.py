"""What surrounds each call into the library: one at a time, and failing on all ranks or none."""

import logging
import os
import threading
import warnings
from collections import deque
from collections.abc import Callable
from types import TracebackType

from spate import _native, errors

# One for all contexts, as HDF5 is not safe for threads, and MPI need not be.
_lock = threading.RLock()
_depth = 0
_postponed: deque[Callable[[], None]] = deque()
_warnings: list[str] = []


def _renew_lock() -> None:
    global _lock
    _lock = threading.RLock()


os.register_at_fork(after_in_child=_renew_lock)


def notice(is_warning: bool, line: str) -> None:
    """For the native module. A warning waits for the call's end, as a filter may raise it."""
    if is_warning:
        _warnings.append(line)
    else:
        logging.getLogger("spate").info("%s", line)


def when_idle(release: Callable[[], None]) -> None:
    """For finalizers, which may run in any thread, and in the middle of a call."""
    _postponed.append(release)
    if _lock.acquire(blocking=False):
        try:
            if _depth == 0:
                _catch_up()
        finally:
            _lock.release()


def _catch_up() -> None:
    while _postponed:
        _postponed.popleft()()


class Call:
    """Holds the lock. Given a context of several ranks, it shares any one's exception with all."""

    def __init__(self, shared: _native.Context | None = None) -> None:
        self._shared = shared

    def __enter__(self) -> None:
        global _depth
        _lock.acquire()
        _depth += 1

    def __exit__(
        self, kind: object, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        global _depth
        lines: list[str] = []
        try:
            if self._shared is not None and not (error and errors.is_agreed(error)):
                self._shared.agree(*(errors.to_status(error) if error else (0, "")))
        finally:
            _depth -= 1
            try:
                if _depth == 0 and (_postponed or _warnings):
                    lines, _warnings[:] = _warnings[:], []
                    _catch_up()
            finally:
                _lock.release()
        for line in lines:
            warnings.warn(line, errors.SpateWarning, stacklevel=3)


LOCAL = Call()
