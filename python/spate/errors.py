"""The library's failures as exceptions. Under MPI, every rank raises the same one."""

BAD_INPUT, NO_MEMORY, INTERRUPTED = 1, 2, 7  # of spate_status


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
    """What the program would print as a warning. Only rank 0 gives these."""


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


def is_agreed(error: BaseException) -> bool:
    """Whether the other ranks know of it."""
    return bool(getattr(error, "_spate_agreed", False))


def to_status(error: BaseException) -> tuple[int, str]:
    """How an exception of one rank travels to the others."""
    if isinstance(error, _BY_STATUS):
        return _BY_STATUS.index(type(error)) + 1, str(error)
    if not isinstance(error, Exception):
        return INTERRUPTED, ""
    status = NO_MEMORY if isinstance(error, MemoryError) else BAD_INPUT
    return status, f"{type(error).__name__}: {error}"
