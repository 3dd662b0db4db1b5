"""The caller's values as columns in Arrow's format, with no Python object for a row; and back."""

import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spate import _native
from spate.arguments import Vector, as_integers, host_array, numbers, spelling

Column = _native.Column
Packed = tuple[NDArray[Any], ...]  # ids from the library: numbers; or names' offsets and bytes


def _out_of_pandas(values: Any) -> Any:
    """An array of pyarrow's for integers or strings that NumPy would have to convert."""
    pandas, arrow = sys.modules["pandas"], sys.modules.get("pyarrow")
    if arrow and not isinstance(values.dtype, np.dtype):
        distinct = getattr(values.dtype, "categories", values)
        if pandas.api.types.infer_dtype(distinct) in ("integer", "string"):
            with suppress(arrow.ArrowException, UnicodeError):  # it takes no sparse array, say
                return arrow.array(getattr(values, "array", values))
    return np.asarray(values)


def as_column(name: object, values: Vector, threads: int) -> Column | None:
    """None for values that are neither all numbers nor all text, nor in Arrow's format already."""
    label = spelling(name).encode(errors="backslashreplace")
    if hasattr(values, "factorize"):
        values = _out_of_pandas(values)
    if hasattr(values, "__arrow_c_array__"):
        return Column.of_array(label, *values.__arrow_c_array__())
    if hasattr(values, "__arrow_c_stream__"):
        return Column.of_stream(label, values.__arrow_c_stream__())
    if hasattr(values, "__array__"):
        values = host_array(str(name), values)
        if values.dtype.kind not in "iuf":
            if values.dtype.kind not in "OSTU" and len(values) > 0:
                return None
            values = np.ascontiguousarray(values, object)
    elif not isinstance(values, list):
        values = list(values)
    if isinstance(values, list) or values.dtype.kind == "O":
        if (texts := Column.of_texts(label, values, threads)) is not None:
            return texts
        if (values := as_integers(values)) is None:
            return None
    plain: Any = numbers(str(name), values, 0, threads, copy=False)
    return Column.of_numbers(label, np.ascontiguousarray(plain))


def as_lines(rows: Iterable[Iterable[str | None]]) -> bytes:
    """The head of a table, from which the library chooses its columns."""
    lines = ("\t".join(re.sub('[\0\t\n"]', "_", one or "") for one in row) for row in rows)
    return "\n".join(lines).encode(errors="backslashreplace")


def unpack(packed: Packed) -> NDArray[Any]:
    if len(packed) == 1:
        return packed[0]
    names = np.empty(len(packed[0]) - 1, object)
    _native.decode(names, *packed)
    return names


def pandas_strings() -> Any:
    """The type that pandas gives to strings, if it keeps them in Arrow's format; or else None."""
    dtype = sys.modules["pandas"].api.types.pandas_dtype("str")
    return dtype if getattr(dtype, "storage", None) == "pyarrow" else None


def unpack_for_pandas(names: Packed, dtype: Any, present: NDArray[np.bool_] | None = None) -> Any:
    arrow = sys.modules["pyarrow"]
    bits = None if present is None else arrow.py_buffer(np.packbits(present, bitorder="little"))
    buffers = [bits, *map(arrow.py_buffer, names)]
    strings = arrow.Array.from_buffers(arrow.large_string(), len(names[0]) - 1, buffers)
    try:
        strings.validate(full=names[1].max(initial=0) > 127)
    except arrow.ArrowInvalid:  # it holds only UTF-8
        objects = unpack(names)
        if present is not None:
            objects[~present] = None
        return sys.modules["pandas"].array(objects, type(dtype)("python", np.nan))
    return dtype.__from_arrow__(strings)
