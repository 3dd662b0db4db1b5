"""What queries give: arrays that stay valid after later queries, and after the graph is gone."""

import importlib
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from spate import _native, calls
from spate.context import Context
from spate.ids import Ids

if TYPE_CHECKING:
    import pandas as pd

Integers = NDArray[np.signedinteger[Any]]
Reals = NDArray[np.floating[Any]]

_DTYPES = {3: np.int32, 4: np.int64, 9: np.float32, 10: np.float64}  # by spate_type


class Result:
    """A table whose columns are attributes.

    A column that names vertices holds their rows, and -1 for none; `to_pandas` gives their ids.
    Columns are NumPy arrays, unless the query was given `arrays="cupy"` or `"torch"`. Under MPI,
    a table with a row for each vertex is cut into slabs, and the others are whole on every rank.
    """

    seconds: float
    """That the library took."""
    validated: bool
    """Whether `validate=True` checked all of it, which it does not do for betweenness."""

    _key: ClassVar[str | None] = None  # the column that says whose row it is
    _renamed: ClassVar[dict[str, str]] = {}

    def __init__(
        self,
        context: Context,
        searcher: _native.Searcher,
        ids: Ids,
        totals: dict[str, Any],
        arrays: str,
    ) -> None:
        vars(self).update(totals)
        self._call: calls.Call | None = context._call
        self._searcher: _native.Searcher | None = searcher
        self._ids = ids
        self._arrays = arrays
        self._holds: object = None
        self._columns = {
            self._renamed.get(name, name): (name, *facts)
            for name, facts in searcher.columns().items()
        }

    if not TYPE_CHECKING:  # which would let it hide misspelt columns

        def __getattr__(self, name: str) -> object:
            """A column is fetched when it is first read, or before the next query."""
            if name not in vars(self).get("_columns", ()):
                raise AttributeError(f"this {type(self).__name__} has no {name!r}")
            with calls.LOCAL:
                return self._fetch(name)

    def _fetch(self, name: str) -> Any:
        if name in vars(self):
            return vars(self)[name]
        assert self._searcher is not None  # or all columns would have been fetched
        column, rows, kind, _ = self._columns[name]
        part = range(rows) if self._is_list else self._ids.slab
        if self._arrays == "numpy":
            values: Any = np.empty(len(part), _DTYPES[kind])
            self._searcher.export(column, part.start, values)
        else:
            values = self._searcher.allocate(len(part), kind)
            self._searcher.export(column, part.start, values)
            values = importlib.import_module(self._arrays).from_dlpack(values)
        vars(self)[name] = values
        return values

    def _fetch_all(self) -> None:
        """Copies every column, so that the searcher is free for another query."""
        for name in self._columns:
            self._fetch(name)
        self._searcher = None

    @property
    def _is_list(self) -> bool:
        return self._key in self._columns

    def _on_host(self, name: str) -> NDArray[Any]:
        values = self._fetch(name)
        if self._arrays == "cupy":
            values = values.get()
        return np.asarray(values.cpu() if self._arrays == "torch" else values)

    @property
    def columns(self) -> list[str]:
        """The names of those that it has."""
        return list(self._columns)

    @property
    def ids(self) -> NDArray[Any]:
        """The id of each row's vertex."""
        if "_row_ids" not in vars(self):
            with calls.LOCAL:
                key = self._key if self._is_list else None
                self._row_ids = self._ids.of(self._on_host(key)) if key else self._ids.own()
        return self._row_ids

    def to_pandas(self) -> "pd.DataFrame":
        """The table as the program writes it, in ids; where there is no vertex, NA.

        Under MPI all ranks must call it, and before the graph is closed.
        """
        import pandas as pd

        with self._call or calls.LOCAL:
            table: dict[str, Any] = {} if self._is_list else {"vertex": self._ids.for_pandas(None)}
            for name, (*_, holds_vertices) in self._columns.items():
                values = self._on_host(name)
                table[name] = self._ids.for_pandas(values) if holds_vertices else values.copy()
            return pd.DataFrame(table, copy=False)

    def __getstate__(self) -> dict[str, Any]:
        with calls.LOCAL:
            self._fetch_all()
            return vars(self) | {"_call": None, "_holds": None}

    def __len__(self) -> int:
        rows: int = next(iter(self._columns.values()))[1]
        return rows if self._is_list else len(self._ids.slab)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._columns})

    def __repr__(self) -> str:
        return f"<spate.{type(self).__name__}: {len(self)} rows of {', '.join(self._columns)}>"


class Depths(Result):
    """Of `Graph.bfs`: a row for each vertex."""

    depth: Integers
    """Hops from the nearest source, or -1."""
    parent: Integers
    """The vertex before it on a shortest path. A source is its own."""
    source: Integers
    """With `nearest=True`: that source, and of several the one of lowest row."""
    reached: int
    max_depth: int
    depth_sum: int


class Distances(Result):
    """Of `Graph.sssp`: a row for each vertex."""

    distance: Reals
    """The least sum of weights from a source, or inf."""
    parent: Integers
    source: Integers
    """With `nearest=True`."""
    reached: int
    max_distance: float
    distance_sum: float


class Components(Result):
    """Of `Graph.components`: a row for each vertex."""

    label: Integers
    """The lowest row of its component, or -1 if it is avoided."""
    count: int
    largest: int

    _renamed: ClassVar = {"component": "label"}


class Path(Result):
    """Of `Graph.path`: a row for each vertex on it, whose `ids` lead from source to target."""

    step: Integers
    vertex: Integers
    kinds: Integers
    """If the graph has kinds: those of the edge into this vertex. Bit i is `Graph.kinds[i]`."""
    weight: Reals
    """If the graph has weights: that edge's."""
    length: int
    """Its edges, or -1 if there is no path."""
    distance: float
    """Their weights if the search was weighted, and else their number; inf for no path."""

    _key = "vertex"


class Routes(Result):
    """Of `Graph.paths`: a row for each pair, in the given order. `ids` are the sources'."""

    source: Integers
    target: Integers
    length: Integers
    distance: Reals
    connected: int

    _key = "source"


class Reach(Result):
    """Of `Graph.bfs_each`: a row for each source, in the given order."""

    source: Integers
    reached: Integers
    max_depth: Integers
    depth_sum: Integers

    _key = "source"
    _renamed: ClassVar = {"vertex": "source"}


class Centrality(Result):
    """Of `Graph.centrality`: the measures that were asked for.

    It has a row for each vertex. But from chosen or sampled sources, and without betweenness, it
    has one for each source, and the column `vertex`.
    """

    vertex: Integers
    reached: Integers
    closeness: Reals
    harmonic: Reals
    eccentricity: Integers
    betweenness: Reals
    sources: int
    distance_counts: NDArray[np.uint64]
    """For each distance from 0, the ordered pairs of a source and a vertex."""
    diameter: int | None
    """If every vertex was a source, with neither `max_depth` nor `stop_at`."""
    direction: Literal["forward", "reverse", "both"]
    """Distances lead from each vertex, to it, or either way, as in any undirected graph."""
    estimated: bool
    """Whether the betweenness is scaled up from a sample."""
    ignores_weights: bool
    """Whether the graph has weights. Distances count hops all the same."""

    _key = "vertex"

    def __repr__(self) -> str:
        weights = ", ignoring weights" if self.ignores_weights else ""
        return f"{super().__repr__()[:-1]}; by hops, direction={self.direction!r}{weights}>"
