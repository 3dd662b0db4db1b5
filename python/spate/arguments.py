"""The caller's values, as the native module takes them."""

import os
from collections.abc import Iterable, Sequence
from numbers import Integral, Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spate.errors import InputError

FilePath = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Vector = Any  # of one dimension: a sequence, or an array of NumPy, pandas, CuPy or PyTorch

_CUDA_MEMORY = (2, 13)  # DLPack's plain and managed
_LEGACY_STREAM = 1  # DLPack's name for CUDA's stream 0


def choice(name: str, value: object, choices: Sequence[object]) -> int:
    if value not in choices:
        raise InputError(f"{name} cannot be {value!r}; it is one of {', '.join(map(str, choices))}")
    return choices.index(value)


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
        if not isinstance(array, np.ndarray) and hasattr(array, "__dlpack_device__"):
            kind, ordinal = array.__dlpack_device__()
            if kind in _CUDA_MEMORY:
                return int(ordinal)
    return None


def host_array(name: str, values: Vector) -> NDArray[Any]:
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked values")
    if isinstance(values, list | tuple) and not _are_all(values, Number):
        values = object_array(
            values
        )  # NumPy would pad strings, and turn numbers among them to text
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


def is_text(name: str, values: Vector) -> bool:
    if device_of(values) is not None:
        return False
    array = host_array(name, values)
    return array.dtype.kind in "STU" or (len(array) > 0 and isinstance(array[0], str | bytes))


def texts(name: str, values: Vector) -> NDArray[Any]:
    array = host_array(name, values).astype(object, copy=False)
    _check_all(name, array, str | bytes, "a name")
    return array


def _unboxed(name: str, values: NDArray[Any]) -> NDArray[Any]:
    _check_all(name, values, Number | np.bool_, "a number")
    array = np.array(values.tolist())
    if array.dtype.kind == "O" and _are_all(values, Integral):
        raise InputError(f"{name} has {max(values, key=abs)}, which does not fit in 64 bits")
    return array.astype(np.float64) if array.dtype.kind == "O" else array


def numbers(name: str, values: Vector, stream: int, copy: bool = False) -> object:
    """A view where the library can read the array as it is, and else a copy."""
    if values is None:
        return None
    if device_of(values) is not None:
        values = values.detach() if hasattr(values, "detach") else values
        if copy:
            values = values.clone() if hasattr(values, "clone") else values.copy()
        # The producer makes our stream wait for whatever it has queued.
        return values.__dlpack__(stream=stream or _LEGACY_STREAM)
    array = host_array(name, values)
    if array.dtype.kind == "O":
        array = _unboxed(name, array)
    if len(array) == 0:
        return np.empty(0, np.int64)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}")
    wanted = array.dtype.newbyteorder("=")
    if wanted.kind == "f" and wanted.itemsize not in (4, 8):
        wanted = np.dtype(np.float64)
    if copy or wanted != array.dtype or not array.flags.aligned:
        return array.astype(wanted)
    return array


def encode(name: str, values: Vector) -> tuple[NDArray[np.intp], list[Any]]:
    """Each value's place among the distinct ones, and those in order of first appearance."""
    if hasattr(values, "factorize"):
        codes, distinct = values.factorize()
        return codes, distinct.tolist()
    places: dict[object, int] = {}
    items = host_array(name, values).tolist()
    codes = np.fromiter((places.setdefault(item, len(places)) for item in items), np.intp)
    return codes, list(places)
