"""What queries give: arrays that stay valid after later queries, and after the graph is gone."""

import importlib
from itertools import pairwise
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from spate import _native, calls
from spate.context import Context
from spate.errors import InputError
from spate.ids import Ids

if TYPE_CHECKING:
    import pandas as pd

    from spate.graph import Graph

Integers = NDArray[np.signedinteger[Any]]
Reals = NDArray[np.floating[Any]]

_DTYPES = {3: np.int32, 4: np.int64, 9: np.float32, 10: np.float64}  # by spate_type
# As `Searcher.columns` would give them, but for their rows.
_LISTED = {name: (name, 0, 4, name != "depth") for name in ("vertex", "depth", "parent")}
_LISTED_WITH_SOURCE = _LISTED | {"source": ("source", 0, 4, True)}


class Result:
    """A table whose columns are attributes.

    A column that names vertices holds their rows, and -1 for none; `to_pandas` gives their ids.
    Columns are NumPy arrays, unless the query was given `arrays="cupy"` or `"torch"`. Under MPI,
    a table with a row for each vertex or edge is cut into slabs. The others are whole everywhere.
    """

    seconds: float
    """That the library took."""
    validated: bool
    """Whether `validate=True` checked it."""

    _key: ClassVar[str | None] = None  # the column that says whose row it is
    _renamed: ClassVar[dict[str, str]] = {}
    _table: ClassVar[str | None] = None  # its name, if it is a further table of another result
    _is_spread: ClassVar[bool] = False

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
        self._find_columns(context, searcher)

    def _find_columns(self, context: Context, searcher: _native.Searcher) -> None:
        searcher.choose_table(table=self._table)
        self._columns = {
            self._renamed.get(name, name): (name, *facts)
            for name, facts in searcher.columns().items()
        }
        self._rows = self._ids.slab
        if self._key in self._columns:
            rows = self._columns[self._key][1]
            first, count = context._handle.slab(rows) if self._is_spread else (0, rows)
            self._rows = range(first, first + count)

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
        column, _, kind, _ = self._columns[name]
        part = self._rows
        self._searcher.choose_table(table=self._table)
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
        return len(self._rows)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._columns})

    def __repr__(self) -> str:
        return f"<spate.{type(self).__name__}: {len(self)} rows of {', '.join(self._columns)}>"


class Depths(Result):
    """Of `Graph.bfs`: a row for each vertex."""

    depth: Integers
    """Hops from the nearest source, or -1."""
    parent: Integers
    """The vertex before it on a shortest path, or on a pattern's walk. At depth 0, itself."""
    source: Integers
    """With `nearest=True`: that source, and of several the one of lowest row."""
    reached: int
    max_depth: int
    depth_sum: int


class ReachedDepths(Depths):
    """Of `Graph.bfs` with `reached_only`: a row for each reached vertex, in ascending order.

    Under MPI a rank has those of its slab, and `reached` counts all.
    """

    vertex: Integers

    _key = "vertex"
    _listed: dict[str, bytearray]

    def _find_columns(self, context: Context, searcher: _native.Searcher) -> None:
        self._searcher = None
        self._rows = range(len(self._listed["vertex"]) // 8)
        self._columns = _LISTED_WITH_SOURCE if "source" in self._listed else _LISTED

    def _fetch(self, name: str) -> Any:
        if name not in vars(self):
            vars(self)[name] = np.frombuffer(self._listed[name], np.int64)
        return vars(self)[name]

    def _fetch_all(self) -> None:
        pass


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


class Sizes(Result):
    """Of `Components.sizes`: a row for each component, the largest first, and then by label.

    Under MPI it is cut into slabs.
    """

    component: Integers
    """Its label, whose id is in `ids`."""
    size: Integers

    _key = "component"
    _table = "sizes"
    _is_spread = True


class Components(Result):
    """Of `Graph.components`: a row for each vertex."""

    label: Integers
    """The lowest row of its component, or -1 if it is avoided."""
    order: Integers
    """With `order=True`: its component's number, from 0. An arc leads to a higher one."""
    count: int
    largest: int
    sizes: Sizes
    """With `sizes=True`."""
    condensation: "Graph"
    """With `condense=True`: the graph of the components, whose ids are those of their labels."""

    _renamed: ClassVar = {"component": "label"}


class Path(Result):
    """Of `Graph.path`: a row for each vertex on it, whose `ids` lead from source to target."""

    step: Integers
    vertex: Integers
    kinds: Integers
    """Of up to 32 kinds: those of the edge into this vertex. Bit i is `Graph.kinds[i]`."""
    kind_names: list[tuple[str, ...]]
    """Of any number of kinds: their names, for each row."""
    weight: Reals
    """If the graph has weights: that edge's."""
    direction: Integers
    """By a pattern in a directed graph: 1 along that edge, -1 against it, and 0 for both."""
    length: int
    """Its edges, or -1 if there is no path."""
    distance: float
    """Their weights if the search was weighted, and else their number; inf for no path."""

    _key = "vertex"

    def _name_kinds(self, names: tuple[str, ...]) -> None:
        starts, numbers = vars(self).pop("kind_starts"), vars(self).pop("kind_numbers").tolist()
        steps = [numbers[first:end] for first, end in pairwise(starts)] or [[]] * len(self)
        self.kind_names = [tuple(names[number] for number in step) for step in steps]

    def to_pandas(self) -> "pd.DataFrame":
        """The table in ids. Of over 32 kinds, the column `kinds` has names, parted by commas."""
        table = super().to_pandas()
        if "kinds" not in table and any(self.kind_names):
            table.insert(2, "kinds", [",".join(names) for names in self.kind_names])
        return table


class Steps(Result):
    """Of `Routes.steps`: a row for each vertex of each pair's path."""

    pair: Integers
    """Its row in the routes."""
    step: Integers
    """From 0, at the source."""
    vertex: Integers

    _key = "vertex"
    _table = "steps"


class _Edges(Result):
    source: Integers
    target: Integers

    _key = "source"
    _is_spread = True


class Loads(_Edges):
    """Of `Routes.loads`: a row for each edge, as in `EdgeScores`."""

    load: Reals
    """The volume of the pairs whose path takes it."""

    _table = "loads"


class EdgeScores(_Edges):
    """Of `Centrality.edges`: a row for each two vertices that an allowed edge joins.

    An undirected edge has one row, whose source is the end of lower row. `ids` are the sources'.
    """

    betweenness: Reals

    _table = "edges"


class Routes(Result):
    """Of `Graph.paths`: a row for each pair, in the given order. `ids` are the sources'."""

    source: Integers
    target: Integers
    length: Integers
    distance: Reals
    connected: int
    steps: Steps
    """With `steps=True`."""
    loads: Loads
    """With `loads=True`."""

    _key = "source"


class Matrix(Result):
    """Of `Graph.matrix`: a row for each source and a column for each target, as they were given."""

    distance: Reals
    """An array of two dimensions, with inf where there is no path. With `output` there is none."""
    source_ids: NDArray[Any]
    target_ids: NDArray[Any]
    connected: int
    """The cells that are finite."""

    def _take(self, cells: NDArray[Any] | None, device: int | None, *ends: NDArray[Any]) -> None:
        self.source_ids, self.target_ids = (self._ids.of(rows) for rows in ends)
        self._row_ids, self._rows = self.source_ids, range(len(self.source_ids))
        if cells is None:
            return
        self._columns = {"distance": ("distance", len(self), 0, False)}
        self.distance = cells.reshape(len(self), len(self.target_ids))
        library = importlib.import_module(self._arrays)
        if self._arrays == "cupy":
            with library.cuda.Device(device):
                self.distance = library.asarray(self.distance)
        elif self._arrays == "torch":
            place = "cpu" if device is None else f"cuda:{device}"
            self.distance = library.as_tensor(self.distance, device=place)

    def to_pandas(self) -> "pd.DataFrame":
        """A copy of the matrix, with the sources' ids as its index and the targets' as columns."""
        import pandas as pd

        if not self._columns:
            raise InputError("this matrix went to its output, and is not held")
        return pd.DataFrame(
            self._on_host("distance"),
            pd.Index(self.source_ids, name="source", tupleize_cols=False),
            pd.Index(self.target_ids, name="target", tupleize_cols=False),
            copy=True,
        )

    def __repr__(self) -> str:
        return f"<spate.Matrix: {len(self)} sources by {len(self.target_ids)} targets>"


class Diameter(Result):
    """Of `Graph.diameter`: one row, for two vertices that are that far apart."""

    source: Integers
    target: Integers
    distance: Reals
    diameter: float
    """An `int`, unless it is by weight."""
    ends: tuple[Any, ...]
    """The ids of the source and the target; none if all vertices are avoided."""
    searches: int

    _key = "source"


class Reach(Result):
    """Of `Graph.bfs_each` and `sssp_each`: a row for each source, in the given order."""

    source: Integers
    reached: Integers
    max_depth: Integers
    """This and `depth_sum` are by hops."""
    depth_sum: Integers
    max_distance: Reals
    """This and `distance_sum` are by weight."""
    distance_sum: Reals
    value_sum: Reals
    """With `values`: their sum over the vertices that it reaches, itself included."""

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
    eccentricity: NDArray[Any]
    """Integers by hops, and reals by weight."""
    betweenness: Reals
    value_sum: Reals
    """With `values`."""
    closeness_error: Reals
    """With `estimate`: the standard error, as is `harmonic_error`."""
    harmonic_error: Reals
    edges: EdgeScores
    """With `edge_scores=True`."""
    sources: int
    distance_counts: NDArray[np.uint64] | None
    """By hops: for each distance from 0, the ordered pairs of a source and a vertex."""
    diameter: float | None
    """If every vertex was a source, with no `max_depth`, `max_distance` or `stop_at`."""
    direction: Literal["forward", "reverse", "both"]
    """Distances lead from each vertex, to it, or either way, as in any undirected graph."""
    estimated: bool
    """Whether the scores are scaled up from a sample."""
    weighted: bool
    ignores_weights: bool
    """Whether the graph has weights, and distances count hops all the same."""

    _key = "vertex"

    def __repr__(self) -> str:
        weights = ", ignoring weights" if self.ignores_weights else ""
        metric = "weight" if self.weighted else "hops"
        return f"{super().__repr__()[:-1]}; by {metric}, direction={self.direction!r}{weights}>"
