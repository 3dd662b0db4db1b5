"""What surrounds each call into the library: one at a time, and failing on all ranks or none."""

import atexit
import logging
import os
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable

from spate import _native, errors

_postponed: deque[Callable[[], None]] = deque()
_warnings: list[str] = []


class Call(_native.Call):
    """Holds the lock. Given a context of several ranks, it shares any one's exception with all."""

    # One for all contexts, as HDF5 is not safe for threads, and MPI need not be.
    lock = threading.RLock()

    def __init__(self, shared: _native.Context | None = None) -> None:
        super().__init__()
        self._shared = shared

    def finish(self, error: BaseException | None, is_outermost: bool) -> None:
        try:
            if is_outermost and _warnings:
                _warn()
        except Warning as raised:  # by a filter, and on rank 0 alone
            if error is None:
                error = raised
                raise
        finally:
            if self._shared is not None:
                self._share(self._shared, error)
            while is_outermost and _postponed:
                _postponed.popleft()()

    def _share(self, shared: _native.Context, error: BaseException | None) -> None:
        try:
            if not errors.is_agreed(error):
                shared.agree(*errors.to_status(error))
        except BaseException as raised:
            error = raised
            raise
        finally:
            if errors.is_agreed(error) and not isinstance(error, errors.CommunicationError):
                vars(error)["_spate_shared_by"] = id(self)

    def may_go_on_together(self, error: BaseException | None) -> bool:
        """Whether a collective may follow. Peers that do not know of an error would not join."""
        is_shared = getattr(error, "_spate_shared_by", None) == id(self)
        return error is None or self._shared is None or is_shared


LOCAL = Call()
os.register_at_fork(after_in_child=lambda: setattr(Call, "lock", threading.RLock()))
atexit.register(lambda: _native.lock_for_exit(Call.lock))


def notice(is_warning: bool, line: str) -> None:
    """For the native module. A warning waits for the call's end, as a filter may raise it."""
    if is_warning:
        _warnings.append(line)
    else:
        logging.getLogger("spate").info("%s", line)


def _warn() -> None:
    lines = list(_warnings)
    _warnings.clear()
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for line in lines:
        warnings.warn(line, errors.SpateWarning, stacklevel=level)


def when_idle(release: Callable[[], None]) -> None:
    """For finalizers, which may run in any thread, and in the middle of a call."""
    _postponed.append(release)
    if not _native.in_call() and Call.lock.acquire(blocking=False):
        with LOCAL:
            Call.lock.release()
