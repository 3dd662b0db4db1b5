"""The vertices of a subgraph, and a graph's edges back in the caller's hands."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from spate import _native, calls
from spate.context import Context
from spate.errors import InputError
from spate.ids import Ids, Rows
from spate.results import Components, Depths, Distances, Integers, Reals, Result

if TYPE_CHECKING:
    import pandas as pd


def _reached(result: Result) -> NDArray[Any]:
    """The rows of a result's vertices, of those that this rank holds."""
    if isinstance(result, Depths | Components) and not result._is_list:
        is_reached = result._on_host("depth" if isinstance(result, Depths) else "label") >= 0
    elif isinstance(result, Distances):
        is_reached = result._on_host("distance") < np.inf
    elif result._key == "vertex" and not result._is_list:
        is_reached = np.ones(len(result), bool)
    elif ends := [name for name in ("vertex", "source", "target") if name in result._columns]:
        return np.concatenate([result._on_host(name) for name in ends])
    else:
        raise InputError(f"a {type(result).__name__} lists no vertices; give their ids")
    return np.flatnonzero(is_reached) + result._rows.start


def rows_to_keep(context: Context, ids: Ids, given: Any) -> Rows | None:
    """Of ids, or of what a result reached. That may be another graph's, and then goes by id."""
    if hasattr(given, "columns") and not isinstance(given, Result):
        raise InputError("ids is a frame; give its column of ids, or the result that it came from")
    if getattr(given, "dtype", None) == np.bool_:
        raise InputError("ids is a mask; give the ids that it picks, as g.ids[mask]")
    if not isinstance(given, Result):
        return ids.find("ids", given)
    rows = _reached(given)
    found: Any = rows if given._ids is ids else ids.find("ids", given._ids.of(rows))
    return np.concatenate(context._gather(found), dtype=np.int64)


class EdgeTable(Result):
    """Of `Graph.edges`: a row for each kind of an arc, by source, target and kind.

    An undirected edge comes once, and its source is the end of lower row. `ids` are the sources'.
    Under MPI each rank has a run of the rows.
    """

    source: Integers
    target: Integers
    kind: Integers
    """If the graph has kinds: its place in `Graph.kinds`."""
    weight: Reals
    """If the graph has weights: the least of that kind's parallel edges."""

    _key = "source"

    def __init__(
        self, context: Context, graph: _native.Graph, ids: Ids, kinds: tuple[str, ...]
    ) -> None:
        arrays = _native.edge_arrays(graph, False)
        names = [
            name for name in ("source", "target", "kind", "weight") if arrays[name] is not None
        ]
        vars(self).update({name: arrays[name] for name in names})
        self._rows = range(len(self.source))
        self._columns = {name: (name, len(self), 0, name in ("source", "target")) for name in names}
        self._call, self._searcher, self._ids, self._arrays = context._call, None, ids, "numpy"
        self._holds = None
        self._kinds = kinds

    @property
    def source_ids(self) -> NDArray[Any]:
        return self.ids

    @property
    def target_ids(self) -> NDArray[Any]:
        """Under MPI all ranks must ask, and before the graph is closed."""
        with self._call or calls.LOCAL:
            return self._ids.of(self.target)

    def to_pandas(self) -> "pd.DataFrame":
        """The table in ids and the kinds' names. Under MPI all ranks must call it."""
        import pandas as pd

        table = super().to_pandas()
        for end in ("source", "target"):  # which have no gaps
            if isinstance(table[end].array, pd.arrays.IntegerArray):
                table[end] = table[end].to_numpy(table[end].dtype.numpy_dtype)
        if "kind" in table:
            table["kind"] = pd.Index(self._kinds).take(self.kind)
        return table


def as_scipy(graph: _native.Graph, n: int) -> Any:
    """Each rank's matrix has the whole shape, and a run of the rows."""
    import scipy.sparse

    arrays = _native.edge_arrays(graph, True)
    offsets, targets, weights = arrays["source_offsets"], arrays["target"], arrays["weight"]
    before = arrays["first_source"]
    offsets = np.pad(offsets, (before, n + 1 - before - len(offsets)), "edge")
    if len(targets) < 2**31:  # or SciPy would widen the targets too
        offsets = offsets.astype(targets.dtype)
    values = np.ones(len(targets)) if weights is None else weights
    return scipy.sparse.csr_array((values, targets, offsets), shape=(n, n))
