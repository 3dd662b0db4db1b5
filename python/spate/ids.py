"""Between the user's ids and rows, which are the library's stored indices."""

from collections import Counter
from collections.abc import Hashable, Iterable
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spate import _native
from spate.arguments import (
    Vector,
    as_integers,
    device_of,
    host_array,
    is_missing,
    object_array,
    spelling,
)
from spate.columns import Column, Packed, as_column, pandas_strings, unpack, unpack_for_pandas
from spate.context import Context
from spate.errors import InputError

INDICES, NUMBERS, NAMES = range(3)  # spate_ids

Rows = NDArray[np.int64]


def _is_integer(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool | np.timedelta64)


def _listed(ids: Any, own_types: tuple[type, ...] = ()) -> Any:
    """One id or many, as many on the host."""
    if not isinstance(ids, own_types) and (
        device_of(ids) is not None or getattr(ids, "ndim", 1) == 0
    ):
        ids = ids.tolist()
    is_one = isinstance(ids, (str, bytes, *own_types)) or not isinstance(ids, Iterable)
    return [ids] if is_one else ids


def _items(array: NDArray[Any]) -> list[Any]:
    return list(array) if array.dtype.kind in "mM" else array.tolist()


def check_floats(name: str, ids: NDArray[Any] | list[Any]) -> None:
    """Refuses floats so large that several integers round to each, as a gap in a column makes."""
    if isinstance(ids, np.ndarray) and ids.dtype.kind != "O":
        groups = [ids] if ids.dtype.kind == "f" else []
    else:
        types = [kind for kind in set(map(type, ids)) if issubclass(kind, float | np.floating)]
        groups = [np.array([id for id in ids if type(id) is kind]) for kind in types]
    for floats in groups:
        bits = np.finfo(floats.dtype).nmant + 1
        if len(vague := floats[abs(floats) >= 2.0**bits]):
            raise InputError(
                f"{name} has the float {vague[0]!s}, and from 2^{bits} on a {floats.dtype} cannot "
                "tell ids apart; hold them as integers from the start, such as pandas' Int64"
            )


def _is_whole(id: Any) -> bool:
    return _is_integer(id) or (isinstance(id, float | np.floating) and float(id).is_integer())


def find_column(graph: _native.Graph, ids: Column) -> Rows:
    rows = np.empty(len(ids), np.int64)
    graph.find(ids, rows)
    return rows


def _refuse_mask(name: str, ids: Any) -> None:
    if len(ids) > 0 and isinstance(ids[0], bool | np.bool_):
        raise InputError(f"{name} has {ids[0]}, but must list ids, and not be a mask")


class GivenIds:
    """Ids that the caller lists in the order of the rows. They may be any hashable objects."""

    def __init__(self, ids: Vector) -> None:
        if hasattr(ids, "__array__") and device_of(ids) is None:
            array = host_array("ids", ids)
            is_plain = array.dtype.kind in "iufmM"
            self.array: NDArray[Any] = array.astype(
                array.dtype.newbyteorder("=") if is_plain else object
            )
        else:
            ids = ids.tolist() if hasattr(ids, "tolist") else list(ids)
            fit = all(_is_integer(id) and abs(int(id)) < 2**63 for id in ids)
            self.array = np.array(ids, np.int64) if fit else object_array(ids)
        self.array.flags.writeable = False
        check_floats("ids", self.array)
        self.too_wide: int | None = None
        """If all are integers, one that the library cannot hold as such."""

    def numbers(self) -> NDArray[np.int64] | None:
        """What the library calls them in files and messages, if all are whole."""
        array = self.array
        if array.dtype.kind not in "iu" and not all(map(_is_whole, _items(array))):
            return None
        for extreme in (int(array.min()), int(array.max())) if len(array) else ():
            if not -(2**63) <= extreme < 2**63:
                self.too_wide = extreme
                return None
        numbers = array.astype(np.int64)
        ascending = np.sort(numbers)
        if len(repeated := ascending[1:][ascending[1:] == ascending[:-1]]):
            raise InputError(f"two ids are both {repeated[0]}")
        return numbers

    def names(self) -> list[str]:
        """What it calls them otherwise."""
        ids = _items(self.array)
        for row, id in enumerate(ids):
            if type(id) is not str and is_missing(id):
                raise InputError(f"ids[{row}] is {id!r}, where an id was expected")
        names = [spelling(id) for id in ids]
        if len(self._rows) < len(ids):
            raise InputError(f"two ids are both {Counter(ids).most_common(1)[0][0]!r}")
        if len(set(names)) < len(ids):
            name = Counter(names).most_common(1)[0][0]
            one, other, *_ = (id for id in ids if spelling(id) == name)
            raise InputError(f"the ids {one!r} and {other!r} would both be written as {name!r}")
        return names

    @cached_property
    def is_plain(self) -> bool:
        """Whether the library holds them just as they are: as integers, or as strings."""
        if self.array.dtype.kind == "O":
            return set(map(type, self.array)) == {str}
        return self.array.dtype.kind in "iu" and self.too_wide is None

    @cached_property
    def _rows(self) -> dict[Hashable, int]:
        return {id: row for row, id in enumerate(_items(self.array))}

    @cached_property
    def types(self) -> tuple[type, ...]:
        """Of the ids. If they include tuples, say, then a tuple is one id, and no list of ids."""
        return tuple(set(map(type, self._rows)))

    def part(self, rows: Rows) -> "GivenIds":
        """Those of a derived graph. The library holds them as it holds these."""
        part = GivenIds(self.array[rows])
        part.too_wide, part.is_plain = self.too_wide, self.is_plain
        return part

    def find(self, ids: Iterable[Any]) -> Rows:
        try:
            return np.fromiter(map(self._rows.__getitem__, ids), np.int64)
        except KeyError as error:
            raise InputError(f"the graph has no vertex {error.args[0]!r}") from None


class Ids:
    """A graph's ids. Calls that reach the library are collective."""

    def __init__(self, graph: _native.Graph, context: Context, given: GivenIds | None) -> None:
        self._graph = graph
        self._given = given
        info = graph.info()
        self._kind, self._count = info["ids"], info["vertices"]
        first, count = context._handle.slab(self._count)
        self.slab = range(first, first + count)
        self.are_in_library: bool = given is None and self._kind != INDICES
        self._are_rows = self._kind == INDICES and (given is None or given.is_plain)
        self._may_be_floats = info["format"] == "frame"  # as its ends may have been
        self._threads = context.threads
        self._is_alone = context.ranks == 1
        self._has_plain_names = self._kind == NAMES and given is None and self._is_alone
        self._is_copy = self._is_closed = False
        self._packed: Packed | None = None
        self._own: NDArray[Any] | None = None

    def find(self, name: str, ids: Any) -> Rows | None:
        """The rows of one id, or of many."""
        if ids is None:
            return None
        if type(ids) is int and self._are_rows and 0 <= ids < self._count:
            return np.array((ids,), np.int64)
        if type(ids) is str and self._has_plain_names and ids.isprintable():
            return np.array((self._graph.find_name(ids),), np.int64)
        if self._are_rows and not self._may_be_floats:
            return self.check_rows(name, ids)
        if self._given is None or self._given.is_plain:
            return find_column(self._graph, self._as_column(name, _listed(ids)))
        ids = _listed(ids, self._given.types)
        ids = host_array(name, ids) if hasattr(ids, "__array__") else list(ids)
        if bool not in self._given.types:
            _refuse_mask(name, ids)
        check_floats(name, ids)
        return self._given.find(ids if isinstance(ids, list) else _items(ids))

    def _as_column(self, name: str, ids: Any) -> Column:
        ids = ids if hasattr(ids, "__len__") else list(ids)
        column = as_column(name, ids, self._threads)
        if column is None:  # a mixture
            ids = _items(host_array(name, ids)) if hasattr(ids, "__array__") else list(ids)
            _refuse_mask(name, ids)
            check_floats(name, ids)
            column = as_column(name, [self._as_text(name, id) for id in ids], 1)
        assert column is not None
        return column

    def find_one(self, name: str, id: Any) -> int:
        rows = self.find(name, id)
        if rows is None or len(rows) != 1:
            raise InputError(f"{name} must be one vertex")
        return int(rows[0])

    def check_rows(self, name: str, ids: Any) -> Rows:
        ids = _listed(ids)
        if hasattr(ids, "__array__"):
            rows = host_array(name, ids)
        else:
            integers = as_integers(ids := list(ids))
            rows = object_array(ids) if integers is None else integers
        if rows.dtype.kind not in "iu":
            for id in _items(rows):
                if not _is_integer(id):
                    raise InputError(f"{name} has {id!r}, but this graph's ids are integers")
        if len(rows) > 0 and (rows.min() < 0 or rows.max() >= self._count):
            outside = rows[(rows < 0) | (rows >= self._count)]
            raise InputError(
                f"{name} has {outside[0]}, but the graph has {self._count} vertices, counted from 0"
            )
        return rows.astype(np.int64)

    @staticmethod
    def _as_text(name: str, id: object) -> str | bytes:
        is_decimal = isinstance(id, Decimal) and id.is_finite() and id == int(id)
        if not (isinstance(id, str | bytes) or _is_whole(id) or is_decimal):
            raise InputError(f"{name} has {id!r}, which is neither a name nor an integer")
        return id if isinstance(id, str | bytes) else str(int(id))  # type: ignore[call-overload]

    def _export(self, rows: NDArray[Any] | None) -> Packed:
        if rows is None:
            self._packed = self._packed or self._graph.export_ids(None)
            return self._packed
        if self._is_copy:
            raise InputError("a pickled result of several ranks cannot turn rows into ids")
        return self._graph.export_ids(rows)

    def own(self) -> NDArray[Any]:
        """Those of this rank's slab. Every result shares the array, so it is read-only."""
        if self._own is None:
            if self.are_in_library:
                self._own = unpack(self._export(None))
            else:
                self._own = self.of(np.arange(self.slab.start, self.slab.stop))
            self._own.flags.writeable = False
        return self._own

    def of(self, rows: NDArray[np.integer[Any]]) -> NDArray[Any]:
        """A row of -1 gives any id."""
        if self._given is not None:
            return self._given.array.take(rows)
        if self._kind == INDICES:
            return rows.astype(np.int64)
        has_strings = self._kind == NAMES and self._own is not None
        if self._is_alone and (self._is_closed or has_strings):
            return self.own().take(rows)
        if not self._has_plain_names:
            return unpack(self._export(rows))
        self._graph.export_names(rows, names := np.empty(len(rows), object))
        return names

    def for_pandas(self, rows: NDArray[np.integer[Any]] | None) -> Any:
        """A column of the ids of these rows, with a gap for -1; or of the slab."""
        import pandas as pd

        is_held = self._given is None or (self._given.is_plain and not self._is_closed)
        if self._kind == NAMES and is_held and (dtype := pandas_strings()):
            if rows is not None and not (self._is_alone and self._is_closed):
                return unpack_for_pandas(self._export(rows), dtype, rows >= 0)
            names = unpack_for_pandas(self._export(None), dtype)
            return names if rows is None else names.take(rows, allow_fill=True)
        if rows is None:
            return self.own().copy()
        ids = self.of(rows)
        if ids.dtype.kind in "iu":
            return pd.arrays.IntegerArray(ids, rows < 0)
        ids[rows < 0] = None  # which is NaN among floats, and NaT among times
        return ids

    def given_to(self, derived: _native.Graph) -> GivenIds | None:
        """The caller's objects for a graph that was derived from this one, if it needs them."""
        if self._given is None or self._given.is_plain:
            return None
        ids = unpack(derived.export_ids(np.arange(derived.info()["vertices"])))
        return self._given.part(find_column(self._graph, self._as_column("ids", ids)))

    def check_can_save(self) -> None:
        if self._given is not None and self._given.too_wide is not None:
            raise InputError(
                f"the id {self._given.too_wide} does not fit the signed 64 bits of a graph file; "
                "to save the ids as names, give them as text"
            )

    def keep(self) -> None:
        """Takes what a result needs to outlive the graph."""
        if self.are_in_library:
            self._export(None)

    def close(self, keeps: bool) -> None:
        if keeps:
            self.keep()
        self._is_closed = True

    def __getstate__(self) -> dict[str, Any]:
        self.keep()
        return vars(self) | {"_graph": None, "_own": None, "_is_copy": True, "_is_closed": True}
