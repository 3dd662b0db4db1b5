"""The caller's weights as doubles, for those that are held in another form."""

import math
from collections.abc import Callable
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spate import calls
from spate.errors import InputError

Place = Callable[[int], str]  # how a message calls an edge's value

_NUMBERS = Real | Decimal | np.bool_
_EXACT = 2**53  # whole numbers up to it are doubles


def _read(value: Any) -> float:
    if isinstance(value, bytes):
        value = value.decode("ascii")
    if isinstance(value, str):
        if "_" in value:  # which float() would skip
            raise ValueError
    elif not isinstance(value, _NUMBERS) or isinstance(value, np.timedelta64):
        raise ValueError
    try:
        return float(value)
    except OverflowError:
        return math.inf


def _is_changed(value: Any, double: float) -> bool:
    """A decimal stands for the nearest double, as in a file, unless that is zero or infinite."""
    if isinstance(value, Integral):
        return int(value) != double
    if isinstance(value, str | bytes):
        value = Decimal(value if isinstance(value, str) else value.decode())
    return double in (0, math.inf, -math.inf) and bool(value != double)


def _of_objects(values: list[Any], place: Place) -> tuple[NDArray[np.float64], list[int]]:
    doubles = np.empty(len(values))
    for i, value in enumerate(values):
        try:
            doubles[i] = value if type(value) is float else _read(value)
        except ValueError:
            raise InputError(
                f"{place(i)} is {value!r} ({type(value).__name__}), where a number was expected"
            ) from None
    doubtful = np.flatnonzero((abs(doubles) >= _EXACT) | (doubles == 0)).tolist()
    return doubles, [i for i in doubtful if _is_changed(values[i], float(doubles[i]))]


def _is_wider(array: NDArray[Any]) -> bool:
    if array.dtype.kind in "iu" and array.itemsize == 8 and len(array) > 0:
        return int(array.max()) > _EXACT or int(array.min()) < -_EXACT
    return array.dtype.kind == "f" and array.itemsize > 8


def as_doubles(array: NDArray[Any], place: Place) -> NDArray[Any]:
    """The array itself if it needs no reading or rounding, and else a new one."""
    if array.dtype.kind in "OSTU":
        doubles, changed = _of_objects(array.tolist(), place)
    elif _is_wider(array):
        with np.errstate(over="ignore", under="ignore"):
            doubles = array.astype(np.float64)
        changed = np.flatnonzero(
            (doubles != array.astype(np.longdouble)) & (array == array)
        ).tolist()
    else:
        return array
    for i in changed:
        if math.isinf(doubles[i]):
            raise InputError(f"{place(i)} is too large for a double")
    if changed:
        calls.notice(
            True,
            f"a double does not hold {len(changed)} of the weights, so they are rounded: "
            f"{place(changed[0])} is {array[changed[0]]!s}, and becomes {doubles[changed[0]]:.17g}",
        )
    return doubles
