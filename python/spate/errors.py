"""The library's failures as exceptions. Under MPI, every rank raises the same one."""

OK, BAD_INPUT, NO_MEMORY, INTERRUPTED = 0, 1, 2, 7  # of spate_status


class Error(Exception):
    """Any failure of Spate's."""


class InputError(Error, ValueError):
    """A bad argument, or an input that is missing or malformed."""


class OutOfMemoryError(Error, MemoryError):
    """Too little host or device memory."""


class FileError(Error, OSError):
    """A sound file could not be read, or an output not written."""


class DeviceError(Error, RuntimeError):
    """CUDA failed, or no GPU is there."""


class ValidationError(Error):
    """A result failed the check that `validate=True` asked for."""


class CommunicationError(Error):
    """A peer is stuck or gone. Other ranks may not know, so abort the job."""


class SpateWarning(UserWarning):
    """What the program would print as a warning. Under MPI, rank 0 gives those of the library."""


_BY_STATUS = (
    InputError,
    OutOfMemoryError,
    FileError,
    DeviceError,
    ValidationError,
    CommunicationError,
)


def from_status(
    status: int, message: str, agreed: bool, raised: BaseException | None
) -> BaseException:
    """For the native module. `raised` is what a signal handler raised during the call."""
    error = raised or (
        KeyboardInterrupt() if status == INTERRUPTED else _BY_STATUS[status - 1](message)
    )
    vars(error)["_spate_agreed"] = agreed
    return error


def is_agreed(error: BaseException | None) -> bool:
    """Whether the other ranks know of it."""
    return bool(getattr(error, "_spate_agreed", False))


def to_status(error: BaseException | None) -> tuple[int, bytes]:
    """How an exception of one rank travels to the others."""
    if not isinstance(error, Exception):
        return OK if error is None else INTERRUPTED, b""
    if type(error) in _BY_STATUS:
        status, message = _BY_STATUS.index(type(error)) + 1, str(error)
    else:
        status = NO_MEMORY if isinstance(error, MemoryError) else BAD_INPUT
        message = f"{type(error).__name__}: {error}"
    return status, message.encode(errors="backslashreplace")
