"""The caller's values, as the native module takes them."""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from numbers import Integral, Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spate import _native
from spate.errors import InputError

FilePath = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Vector = Any  # of one dimension: a sequence, or an array of NumPy, pandas, CuPy or PyTorch

_CUDA_MEMORY = (2, 13)  # DLPack's plain and managed
_LEGACY_STREAM = 1  # DLPack's name for CUDA's stream 0


def choice(name: str, value: object, choices: Sequence[object]) -> int:
    if value not in choices:
        raise InputError(f"{name} cannot be {value!r}; it is one of {', '.join(map(str, choices))}")
    return choices.index(value)


def not_zero(name: str, value: int | None) -> int | None:
    """For an option in which the library would take 0 for its default."""
    if value == 0:
        raise InputError(f"{name} cannot be 0")
    return value


def is_missing(value: Any) -> bool:
    """None, NaN, NaT or pandas' NA."""
    try:
        return value is None or (not isinstance(value, np.ndarray) and bool(value != value))
    except TypeError:
        return True


def spelling(value: object) -> str:
    """What the library calls an id or a kind."""
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else str(value)


def is_path(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def encode_path(path: FilePath) -> bytes:
    if not is_path(path) or b"\0" in os.fsencode(path):
        raise InputError(f"{path!r} is no path")
    return os.fsencode(path)


def optional_path(path: FilePath | None) -> bytes | None:
    return None if path is None else encode_path(path)


def device_of(*arrays: Vector) -> int | None:
    """The GPU of the first that is on one."""
    for array in arrays:
        # pyarrow raises for types that DLPack lacks.
        is_on_host = isinstance(array, np.ndarray) or hasattr(array, "__arrow_c_array__")
        if not is_on_host and hasattr(array, "__dlpack_device__"):
            kind, ordinal = array.__dlpack_device__()
            if kind in _CUDA_MEMORY:
                return int(ordinal)
    return None


def on_its_device(array: Vector) -> AbstractContextManager[object]:
    """CuPy and PyTorch copy, compute and wait on the current GPU, wherever the array lies."""
    if device_of(array) is None:
        return nullcontext()
    torch = sys.modules.get("torch")
    is_tensor = torch is not None and isinstance(array, torch.Tensor)
    device: Any = getattr(array, "device", None)
    device = torch.cuda.device(device) if torch and is_tensor else device
    return device if hasattr(device, "__enter__") else nullcontext()


def _of_list(values: Sequence[object]) -> NDArray[Any]:
    """NumPy would pad strings, turn numbers among them to text, and round integers among floats."""
    if _are_all(values, float):
        return np.array(values)
    if _are_all(values, int | np.integer) and (array := np.array(values)).dtype.kind in "biu":
        return array
    return object_array(values)


def host_array(name: str, values: Vector) -> NDArray[Any]:
    if np.ma.is_masked(values):
        place = np.argmax(np.ma.getmask(values))
        raise InputError(f"{name}[{place}] is missing or masked")
    if isinstance(values, list | tuple):
        return _of_list(values)
    array: NDArray[Any] = np.asarray(values.detach() if hasattr(values, "detach") else values)
    if array.ndim != 1:
        raise InputError(f"{name} must have one dimension, not {array.ndim}")
    return array


def _are_all(values: Iterable[object], kinds: Any) -> bool:
    return all(issubclass(kind, kinds) for kind in set(map(type, values)))


def _check_all(name: str, values: NDArray[Any], kinds: Any, wanted: str) -> None:
    if not _are_all(values, kinds):
        place = next(i for i, value in enumerate(values) if not isinstance(value, kinds))
        raise InputError(f"{name}[{place}] is {values[place]!r}, where {wanted} was expected")


def object_array(values: Sequence[object]) -> NDArray[Any]:
    """Keeps tuples whole."""
    return np.fromiter(values, object, len(values))


def as_integers(values: Sequence[object] | NDArray[Any]) -> NDArray[Any] | None:
    """If all the objects are integers, and one type of NumPy's holds them."""
    kinds = set(map(type, values))
    if kinds & {bool, np.timedelta64} or not all(issubclass(k, int | np.integer) for k in kinds):
        return None
    array = np.array(values.tolist() if isinstance(values, np.ndarray) else values)
    return array if array.dtype.kind in "iu" else None


def is_text(name: str, values: Vector) -> bool:
    """Going by the first."""
    if device_of(values) is not None:
        return False
    if hasattr(values, "__array__") or isinstance(values, list | tuple | range):
        by_place: Any = getattr(values, "iloc", values)
        values = by_place[:1]
    array = host_array(name, values)
    return array.dtype.kind in "STU" or (len(array) > 0 and isinstance(array[0], str | bytes))


def check_texts(name: str, values: Vector) -> None:
    _check_all(name, host_array(name, values).astype(object), str | bytes, "a name")


def _unboxed(name: str, values: NDArray[Any]) -> NDArray[Any]:
    _check_all(name, values, Number | np.bool_, "a number")
    array = np.array(values.tolist())
    if array.dtype.kind in "Of" and len(array) > 0 and _are_all(values, Integral):
        try:
            return np.array([int(value) for value in values], np.int64)
        except OverflowError:
            highest = max(values, key=abs)
            raise InputError(f"{name} has {highest}, which does not fit in 64 bits") from None
    return array.astype(np.float64) if array.dtype.kind == "O" else array


def numbers(name: str, values: Vector, stream: int, threads: int, copy: bool) -> object:
    """What the library can read. With `copy`, it shares no memory with the values."""
    if values is None:
        return None
    if device_of(values) is not None:
        with on_its_device(values):
            values = values.detach() if hasattr(values, "detach") else values
            if copy:
                values = values.clone() if hasattr(values, "clone") else values.copy()
            # The producer makes our stream wait for whatever it has queued.
            return values.__dlpack__(stream=stream or _LEGACY_STREAM)
    array = host_array(name, values)
    copy = copy and array.dtype.kind != "O" and not isinstance(values, list | tuple | range)
    if array.dtype.kind == "O":
        array = _unboxed(name, array)
    if len(array) == 0:
        return np.empty(0, np.int64)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}")
    wanted = array.dtype.newbyteorder("=")
    if wanted.kind == "f" and wanted.itemsize not in (4, 8):
        wanted = np.dtype(np.float64)
    if wanted != array.dtype or not array.flags.aligned or (copy and not array.flags.c_contiguous):
        return array.astype(wanted)
    if not copy:
        return array
    own = np.empty_like(array)
    _native.copy(own, array, threads)
    return own


def finite_doubles(name: str, values: Vector) -> NDArray[np.float64]:
    """A query's numbers, on the host."""
    values = values if device_of(values) is None else values.tolist()
    doubles = np.ascontiguousarray(numbers(name, values, 0, 1, copy=False), np.float64)
    if len(bad := np.flatnonzero(~np.isfinite(doubles))):
        raise InputError(f"{name} has {doubles[bad[0]]} in place {bad[0]}, but must be finite")
    return doubles


def encode(name: str, values: Vector) -> tuple[NDArray[np.intp], list[Any]]:
    """Each value's place among the distinct ones, and those in order of first appearance."""
    if hasattr(values, "factorize"):
        codes, distinct = values.factorize()
        return codes, distinct.tolist()
    places: dict[object, int] = {}
    items = host_array(name, values).tolist()
    codes = np.fromiter((places.setdefault(item, len(places)) for item in items), np.intp)
    return codes, list(places)
