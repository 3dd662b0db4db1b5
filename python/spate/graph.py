"""A graph that stays on its devices for any number of queries."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from spate import _native, edges, frames, parquet
from spate.all_paths import AllPaths, number_of
from spate.arguments import (
    FilePath,
    Vector,
    choice,
    device_of,
    encode_path,
    finite_doubles,
    not_zero,
    optional_path,
)
from spate.collective import collective
from spate.context import Comm, Context, Owner, choose, choose_for_reading
from spate.edges import Edges
from spate.errors import InputError, OutOfMemoryError
from spate.ids import GivenIds, Rows
from spate.resident import Limits, Resident, Vertices
from spate.results import (
    Centrality,
    Components,
    Depths,
    Diameter,
    Distances,
    EdgeScores,
    Loads,
    Matrix,
    Path,
    Reach,
    ReachedDepths,
    Result,
    Routes,
    Sizes,
    Steps,
)
from spate.subgraphs import EdgeTable, as_scipy, rows_to_keep

if TYPE_CHECKING:
    from typing_extensions import Unpack

Measure = Literal["closeness", "harmonic", "eccentricity", "betweenness"]
Precision = Literal["double", "single"]
Values = Any  # a mapping or a pandas Series by id, or a Vector with a number for each row

_GENERATORS = ("kron", "uniform", "grid", "shuffled-grid", "mesh", "geometric", "chains", "local")
_MEASURES = ("closeness", "harmonic", "eccentricity", "betweenness")
_STRATEGIES = ("auto", "queue", "dense", "four-russians")


class Graph(Owner):
    """A graph, made by `open`, `generate` or one of the `from_` methods.

    Each of those takes an mpi4py `comm`, whose ranks then give any share of the edges, or a
    `context`. The first query loads the graph. Queries name vertices by their ids, and take these
    options where they make sense:

        allow: follow only edges of these kinds: names, numbers, or patterns such as "ani9?".
            Of up to 32 kinds, a mask is "0x5"; where no kind is a number, also as an integer.
        pattern: follow only walks whose kinds spell this SPARQL property path, as "a/(b|^c)*".
            It is for `bfs`, `reached`, `bfs_each`, `path` and `paths`, by hops.
        avoid: vertices to remove.
        stop_at: vertices to reach, but not go on from.
        leave_stops: go on from a stop vertex all the same if it is the source.
        max_depth: the most hops from a source.
        direction: "forward", "reverse" or "both". Each loads the graph once more.
        validate: check the result against the input's edges.
        arrays: "numpy"; or "cupy" or "torch", for columns that stay on the GPU.
    """

    def __init__(
        self, context: Context, handle: _native.Graph, given: GivenIds | None = None
    ) -> None:
        self._resident = resident = Resident(self, context, handle, given)
        super().__init__(context, resident.close)
        self.n: int = resident.info["vertices"]
        """Its vertices, isolated ones included."""
        self.rows: range = resident.ids.slab
        """Those that this rank's results hold: all, unless under MPI."""
        self.directed: bool = not resident.info["undirected"]
        self.weighted: bool = resident.info["has_weights"]
        self.weight_column: str | None = resident.info["weight"]
        """The heading of its weights, if they came from a table or a frame."""
        self.kinds: tuple[str, ...] = tuple(resident.info["kinds"])

    @classmethod
    def _from_views(
        cls, context: Context, directed: bool, copy: bool, fill: Callable[[Edges], None]
    ) -> Graph:
        with context._call:
            context._free_dropped()
            undirected = choice("directed", directed, (True, False))
            copies = bool(choice("copy", copy, (False, True)))
            fill(given := Edges(context, copies, {"undirected": undirected}))
            return cls(context, given.make(), given.given)

    @classmethod
    @collective(own=("sources", "targets", "weights", "kinds", "masks", "ids"))
    def from_edges(
        cls,
        sources: Vector,
        targets: Vector,
        weights: Vector = None,
        kinds: Vector = None,
        *,
        masks: Vector = None,
        n: int | None = None,
        ids: Vector = None,
        directed: bool = True,
        copy: bool = True,
        comm: Comm = None,
        context: Context | None = None,
    ) -> Graph:
        """From parallel arrays, on the host or the GPU, with an entry for each edge.

        Args:
            sources, targets: rows, of any integer type; or names, which get rows in order of
                first appearance.
            weights: numbers, or text that spells them. Of parallel edges, the least counts.
            kinds: for each edge a name, a relation number, or a list of those.
            masks: in place of kinds, integers whose bit i is the kind "kind<i>". An edge whose
                mask is 0 is never followed.
            n: the number of rows; by default one more than the highest.
            ids: what all the rows are called, in their order.
            copy: False borrows the arrays, which must then not change while the graph lives.
        """

        def fill(given: Edges) -> None:
            repeats = given.add_kinds(kinds, masks, len(sources) > 0)
            starts = edges.repeated("sources", sources, repeats)
            edges.from_arrays(given, starts, edges.repeated("targets", targets, repeats), n, ids)
            given.add_weights(edges.repeated("weights", weights, repeats))

        context = choose(context, comm, device_of(sources, targets, weights, kinds, masks))
        return cls._from_views(context, directed, copy, fill)

    @classmethod
    @collective(own=("matrix", "ids"))
    def from_scipy(
        cls,
        matrix: Any,
        *,
        ids: Vector = None,
        directed: bool = True,
        copy: bool = True,
        comm: Comm = None,
        context: Context | None = None,
    ) -> Graph:
        """From a square sparse matrix of SciPy or CuPy, as `scipy.sparse.csgraph` reads it.

        Each stored entry (i, j) is an edge from i to j with that weight, even if it is zero. The
        repeated entries of CSR and CSC are parallel edges. The other forms are never borrowed but
        converted, which sums COO's repeats, and drops the zeros of BSR and DIA. Under MPI each
        rank's matrix has the whole shape. The options are those of `from_edges`.
        """
        context = choose(context, comm, device_of(getattr(matrix, "data", None)))
        return cls._from_views(
            context, directed, copy, lambda given: edges.from_sparse(given, matrix, ids)
        )

    @classmethod
    @collective(own=("frame", "ids"))
    def from_pandas(
        cls,
        frame: Any,
        source: Hashable = None,
        target: Hashable = None,
        weight: Hashable = None,
        kind: Hashable = None,
        *,
        ids: Vector = None,
        directed: bool = True,
        comm: Comm = None,
        context: Context | None = None,
    ) -> Graph:
        """From the named columns of a frame, which are copied.

        That is one of pandas, whose index counts as columns too; or any with Arrow's C stream
        interface, as polars, pyarrow and DuckDB have.

        The ends are by default "source" and "target", or else those that `open` would know by their
        headings. Weights and kinds are read only if they are named.

        The ends are ids. As in `spate import`, whole numbers get rows in ascending order, and
        others in order of first appearance; or `ids` lists them all, isolated ones included. Each
        distinct value of the column `kind`, even a number, names a kind. In pandas, a list names
        several.
        """
        roles: frames.Roles = {"sources": source, "targets": target}
        roles |= {} if weight is None else {"weights": weight}
        roles |= {} if kind is None else {"kinds": kind}
        with choose_for_reading(context, comm) as context:
            return cls._from_views(
                context, directed, True, lambda given: frames.from_frame(given, frame, roles, ids)
            )

    @classmethod
    @collective(own=("graph",))
    def from_networkx(
        cls,
        graph: Any,
        weight: str | None = "weight",
        kind: str | None = None,
        *,
        default_weight: float | None = None,
        comm: Comm = None,
        context: Context | None = None,
    ) -> Graph:
        """From any of NetworkX's four classes, with its nodes as the ids, in their order.

        `weight` and `kind` name attributes of the edges. If no edge has the attribute "weight", the
        graph has no weights. If only some lack theirs, they need a `default_weight`.
        """
        return cls._from_views(
            choose(context, comm),
            True,
            True,
            lambda given: edges.from_networkx(given, graph, weight, kind, default_weight),
        )

    @classmethod
    @collective(paths=("path", "vertices", "kind_map"))
    def open(
        cls,
        path: FilePath,
        *,
        undirected: bool = False,
        format: str | None = None,
        columns: str | None = None,
        weight: str | int | None = None,
        header: bool | None = None,
        separator: str | None = None,
        comment: str | None = None,
        as_typed: bool = False,
        vertices: FilePath | None = None,
        kind_map: FilePath | None = None,
        allow: str | None = None,
        group: str | None = None,
        datasets: str | None = None,
        drop_zeros: bool = False,
        min_weight: float | None = None,
        comm: Comm = None,
        context: Context | None = None,
    ) -> Graph:
        """From any file that the program reads, with the options of `spate import`.

        Or from a Parquet file, if pyarrow is installed. Its columns are chosen as those of text.
        """
        with choose_for_reading(context, comm) as context, context._call:
            context._free_dropped()
            options: dict[str, Any] = {
                "undirected": undirected,
                "format": format,
                "columns": columns,
                "weight": None if weight is None else str(weight),
                "header": choice("header", header, (None, True, False)),
                "separator": separator,
                "comment": comment,
                "as_typed": as_typed,
                "vertices": optional_path(vertices),
                "kind_map": optional_path(kind_map),
                "allow": allow,
                "group": group,
                "datasets": datasets,
                "drop_zeros": drop_zeros,
                "min_weight": min_weight,
            }
            path = encode_path(path)
            is_parquet = format == "parquet" if format else parquet.is_parquet(path)
            if any(context._gather(is_parquet)):
                return cls(context, parquet.open_parquet(context, path, options))
            return cls(context, _native.Graph.open(context._handle, path, **options))

    @classmethod
    @collective()
    def generate(
        cls,
        generator: str,
        scale: int | None = None,
        *,
        n: int | None = None,
        edge_factor: int | None = None,
        kinds: int | None = None,
        zipf: bool = False,
        seed: int = 0,
        one_way: bool = False,
        comm: Comm = None,
        context: Context | None = None,
    ) -> Graph:
        """A graph of `spate generate`, such as "kron" or "grid", with 2**scale or n vertices."""
        context = choose(context, comm)
        with context._call:
            context._free_dropped()
            handle = _native.Graph.generate(
                context._handle,
                generator=choice("generator", generator, _GENERATORS),
                scale=scale,
                vertices=n,
                edge_factor=not_zero("edge_factor", edge_factor),
                kinds=kinds,
                zipf=zipf,
                seed=seed,
                one_way=one_way,
            )
            return cls(context, handle)

    @collective()
    def bfs(
        self,
        sources: Vertices,
        *,
        nearest: bool = False,
        reproducible: bool = False,
        reached_only: bool = False,
        strategy: Literal["auto", "queue", "dense", "four-russians"] = "auto",
        **limits: Unpack[Limits],
    ) -> Depths:
        """Hops to every vertex from one source, or from the nearest of many.

        Args:
            nearest: also find which source that is.
            reproducible: make each parent the valid one of lowest row.
            reached_only: give a `ReachedDepths`, without the other vertices. A small search by a
                pattern or to a `max_depth` then costs only what it touches.
            strategy: how levels are expanded; the depths are the same.
        """
        with self.context._call:
            query = {
                "sources": self._resident.ids.find("sources", sources),
                "nearest": nearest,
                "reproducible": reproducible,
                "reached_only": reached_only,
                "strategy": choice("strategy", strategy, _STRATEGIES),
            }
            if reached_only and limits.get("arrays", "numpy") != "numpy":
                raise InputError("reached_only gives NumPy arrays")
            return self._resident.run(
                ReachedDepths if reached_only else Depths, "bfs", limits, query
            )

    @collective()
    def bfs_each(
        self,
        sources: Vertices,
        *,
        values: Values = None,
        graph_shards: int | None = None,
        **limits: Unpack[Limits],
    ) -> Reach:
        """The totals of a search by hops from each source.

        Args:
            values: numbers to add up over the vertices that each source reaches, such as the jobs
                there. A mapping or a pandas Series gives them by id, with 0 for the ids that it
                lacks. An array has one for each of the graph's `n` rows.
            graph_shards: under MPI, this many ranks share a copy of the graph, and such groups
                divide the sources. By default they are the fewest that hold it.
        """
        with self.context._call:
            query = {"sources": self._resident.ids.find("sources", sources)} | self._values(values)
            return self._resident.run(Reach, "each", limits, query, self._shards(graph_shards))

    @collective()
    def sssp_each(
        self,
        sources: Vertices,
        *,
        values: Values = None,
        max_distance: float | None = None,
        precision: Precision = "double",
        graph_shards: int | None = None,
        **limits: Unpack[Limits],
    ) -> Reach:
        """The totals of a search by weight from each source; see `bfs_each` and `sssp`."""
        with self.context._call:
            query = _weight_options(True, max_distance, precision) | self._values(values)
            query.update(sources=self._resident.ids.find("sources", sources))
            shards = self._shards(graph_shards, weighted=True)
            return self._resident.run(Reach, "each", limits, query, shards)

    @collective()
    def reached(self, sources: Vertices, **limits: Unpack[Limits]) -> NDArray[Any]:
        """Just the `ids` of `bfs` with `reached_only`, which is quicker for a small search.

        Under MPI a rank gets those of its slab.
        """
        return self._list_ids("reached", sources, limits)

    @collective()
    def step(self, sources: Vertices, **limits: Unpack[Limits]) -> NDArray[Any]:
        """The ids that are one hop from the sources, as a NumPy array."""
        return self._list_ids("step", sources, limits)

    def _list_ids(self, name: str, sources: Vertices, limits: Limits) -> NDArray[Any]:
        with self.context._call:
            if limits.get("arrays", "numpy") != "numpy":
                raise InputError(f"{name} gives ids, which are always a NumPy array")
            query = {"sources": self._resident.ids.find("sources", sources)}
            rows = getattr(self._resident.prepare(limits, query), name)(query)
            return self._resident.ids.of(np.frombuffer(rows, np.int64))

    @collective()
    def sssp(
        self,
        sources: Vertices,
        *,
        max_distance: float | None = None,
        precision: Precision = "double",
        nearest: bool = False,
        **limits: Unpack[Limits],
    ) -> Distances:
        """The least sum of weights to every vertex, from one source or the nearest of many.

        Args:
            max_distance: vertices that are farther stay unreached.
            precision: of the sums.
            nearest: also find each vertex's source.
        """
        with self.context._call:
            query = _weight_options(True, max_distance, precision)
            query.update(sources=self._resident.ids.find("sources", sources), nearest=nearest)
            return self._resident.run(Distances, "sssp", limits, query)

    @collective()
    def path(
        self,
        source: Vertices,
        target: Any,
        *,
        weighted: bool = False,
        max_distance: float | None = None,
        precision: Precision = "double",
        **limits: Unpack[Limits],
    ) -> Path:
        """A shortest path, by hops or by weight. It is the same on any ranks and back end."""
        with self.context._call:
            query = self._path_query(source, target, weighted, max_distance, precision)
            path = self._resident.run(Path, "path", limits, query)
            path._name_kinds(self.kinds)
            return path

    @collective()
    def all_paths(
        self,
        source: Vertices,
        target: Any,
        *,
        weighted: bool = False,
        max_distance: float | None = None,
        precision: Precision = "double",
        **limits: Unpack[Limits],
    ) -> AllPaths:
        """The number of shortest paths, by hops or by weight, and the graph of their edges.

        Parallel edges make one path. By weight, ties and zeros count as they do for betweenness.
        """
        with self.context._call:
            if "arrays" in limits:
                raise InputError("all_paths gives a graph, so it takes no arrays")
            query = self._path_query(source, target, weighted, max_distance, precision)
            searcher = self._resident.prepare(limits, query)
            found = searcher.all_paths(query)
            return AllPaths(
                number_of(found["paths_text"]),
                found["distance"],
                self._derived(searcher.all_paths_graph()),
                found["seconds"],
                bool(limits.get("validate")),
            )

    def _path_query(
        self,
        source: Vertices,
        target: Any,
        *by_weight: Unpack[tuple[bool, float | None, Precision]],
    ) -> dict[str, Any]:
        ids = self._resident.ids
        ends = {"sources": ids.find("source", source), "target": ids.find_one("target", target)}
        return _weight_options(*by_weight) | ends

    @collective()
    def paths(
        self,
        sources: Vertices,
        targets: Vertices,
        *,
        weighted: bool = False,
        max_distance: float | None = None,
        precision: Precision = "double",
        steps: bool = False,
        loads: bool = False,
        volumes: Vector = None,
        graph_shards: int | None = None,
        **limits: Unpack[Limits],
    ) -> Routes:
        """The length and distance from sources[i] to targets[i], for each i.

        Args:
            steps: also list the vertices of each pair's path, which is the one that `path` gives.
            loads: also add up, for each edge, the trips whose path takes it.
            volumes: the trips of each pair, for the loads; by default 1.
        """
        with self.context._call:
            starts, ends = self._find("sources", sources), self._find("targets", targets)
            if volumes is not None and not loads:
                raise InputError("volumes need loads=True")
            volumes = None if volumes is None else finite_doubles("volumes", volumes)
            for name, given in (("targets", ends), ("volumes", volumes)):
                if given is not None and len(given) != len(starts):
                    raise InputError(f"there are {len(starts)} sources but {len(given)} {name}")
            query = _weight_options(weighted, max_distance, precision)
            query.update(starts=starts, targets=ends, steps=steps, loads=loads, volumes=volumes)
            tables = [table for table, is_asked in ((Steps, steps), (Loads, loads)) if is_asked]
            shards = self._shards(graph_shards, weighted)
            return self._resident.run(Routes, "routes", limits, query, shards, tables)

    @collective(output="output")
    def matrix(
        self,
        sources: Vertices,
        targets: Vertices = None,
        *,
        weighted: bool = False,
        max_distance: float | None = None,
        precision: Precision = "double",
        output: FilePath | None = None,
        graph_shards: int | None = None,
        **limits: Unpack[Limits],
    ) -> Matrix:
        """The distance from each source to each target, by hops or by weight.

        Args:
            targets: by default the sources.
            output: a .h5 or .tsv file, which is written in slabs. The matrix is then not held.
        """
        with self.context._call:
            starts = self._find("sources", sources)
            ends = starts if targets is None else self._find("targets", targets)
            query = _weight_options(weighted, max_distance, precision)
            cells = self._cells(len(starts), len(ends)) if output is None else None
            query.update(starts=starts, targets=ends, cells=cells, path=optional_path(output))
            if _native.prefers_targets(len(starts), len(ends)):
                query["from_targets"] = True
                _turn_round(limits)
            shards = self._shards(graph_shards, weighted)
            result = self._resident.run(Matrix, "matrix", limits, query, shards)
            self._resident.latest_cells = cells
            result._take(cells, self.context.device, starts, ends)
            return result

    @collective()
    def diameter(
        self,
        *,
        weighted: bool = False,
        precision: Precision = "double",
        graph_shards: int | None = None,
        **limits: Unpack[Limits],
    ) -> Diameter:
        """The greatest distance from any vertex to one that it reaches. It is exact."""
        with self.context._call:
            query = _weight_options(weighted, None, precision)
            shards = self._shards(graph_shards, weighted)
            result = self._resident.run(Diameter, "diameter", limits, query, shards)
            ends = np.concatenate([result._on_host("source"), result._on_host("target")])
            result.ends = tuple(self._resident.ids.of(ends).tolist())
            result.diameter = result.diameter if weighted else int(result.diameter)
            return result

    @collective()
    def components(
        self,
        *,
        strong: bool = False,
        sizes: bool = False,
        order: bool = False,
        condense: bool = False,
        **limits: Unpack[Limits],
    ) -> Components:
        """The weakly or strongly connected components.

        Args:
            sizes: also list each component's size, the largest first.
            order: also number the strong components, so that an edge between two leads to the
                higher. Where an edge means "depends on", `direction="reverse"` gives a build order.
            condense: also make the graph of the strong components.
        """
        with self.context._call:
            if (order or condense) and not strong:
                raise InputError("order and condense need strong=True")
            query = {"strong": strong, "sizes": sizes, "order": order}
            tables = [Sizes] if sizes else []
            found = self._resident.run(Components, "components", limits, query, tables=tables)
            if condense:
                assert self._resident.latest_searcher is not None
                found.condensation = self._derived(
                    self._resident.latest_searcher.components_graph()
                )
            return found

    @collective()
    def centrality(
        self,
        measures: Measure | Iterable[Measure] | None = None,
        *,
        weighted: bool = False,
        max_distance: float | None = None,
        precision: Precision = "double",
        sources: Vertices = None,
        sample: int | None = None,
        estimate: int | None = None,
        seed: int = 0,
        values: Values = None,
        edge_scores: bool = False,
        graph_shards: int | None = None,
        **limits: Unpack[Limits],
    ) -> Centrality:
        """Scores from a search out of every vertex, out of some, or out of a sample.

        Distances run from the vertex. NetworkX measures those to it, which `direction="reverse"`
        matches. Betweenness is not normalised, and a sample's is scaled to estimate the whole.

        Args:
            measures: by default closeness, harmonic and eccentricity; to estimate, the first two.
            weighted: add up weights, and do not count hops.
            max_distance: leave out the pairs that are farther apart, which bounds the work.
            estimate: score every vertex from this many searches, with a standard error.
            seed: of the sample or the estimate.
            values: as in `bfs_each`.
            edge_scores: also find the betweenness of the edges, and so that of the vertices.
        """
        with self.context._call:
            names = (
                {measures}
                if isinstance(measures, str)
                else set([] if measures is None else measures)
            )
            rows = self._resident.ids.find("sources", sources)
            # To the library, none of these means the default.
            has_no_measure = measures is not None and not names
            if has_no_measure or 0 in (sample, estimate) or (rows is not None and len(rows) == 0):
                raise InputError("a centrality needs at least one measure and one source")
            if seed and not (sample or estimate):
                raise InputError("seed only applies to sample and estimate")
            query = _weight_options(weighted, max_distance, precision) | self._values(values)
            query.update(
                measures=sum(1 << choice("a measure", name, _MEASURES) for name in names),
                sources=rows,
                sample=sample,
                estimate=estimate,
                seed=seed,
                edge_scores=edge_scores,
            )
            if estimate:
                _turn_round(limits)
            tables = [EdgeScores] if edge_scores else []
            shards = self._shards(graph_shards, weighted)
            return self._resident.run(Centrality, "centrality", limits, query, shards, tables)

    @collective(own=("ids",))
    def subgraph(
        self,
        ids: Vertices | Result = None,
        *,
        largest: Literal["weak", "strong"] | None = None,
        allow: str | int | Iterable[str | int] | None = None,
        avoid: Vertices = None,
        undirected: bool = False,
        validate: bool = False,
    ) -> Graph:
        """Some vertices and the edges between them, as a graph of its own with the same ids.

        Args:
            ids: the vertices to keep, or another graph or a result that has them; by default all.
            largest: in place of ids, keep the largest weak or strong component.
            undirected: let each edge go both ways.
            validate: check the components of `largest`.
        """
        with self.context._call:
            resident = self._resident
            self.context._free_dropped()
            if largest and ids is not None:
                raise InputError("give ids or largest, not both")
            if validate and not largest:
                raise InputError("validate checks the components of largest, so it needs that")
            ids = ids.graph if isinstance(ids, AllPaths) else ids
            if isinstance(ids, Graph):
                ids = np.concatenate(self.context._gather(ids.ids))
            query: dict[str, Any] = {
                "only": rows_to_keep(self.context, resident.ids, ids),
                "largest": choice("largest", largest, (None, "weak", "strong")),
                "undirected": undirected,
            }
            limits = Limits(allow=allow, avoid=avoid, validate=validate)
            resident.limit(limits, query)
            query["searcher"] = resident.prepare({}, {}) if largest else resident.any_searcher()
            return self._derived(_native.subgraph(resident.handle, query))

    def _derived(self, handle: _native.Graph) -> Graph:
        try:
            given = self._resident.ids.given_to(handle)
        except BaseException:
            handle.free()
            raise
        return Graph(self.context, handle, given)

    @collective()
    def edges(self) -> EdgeTable:
        """Its edges as a table, with a row for each kind of an arc."""
        with self.context._call:
            resident = self._resident
            return resident._tie(EdgeTable(self.context, resident.handle, resident.ids, self.kinds))

    @collective()
    def to_scipy(self) -> Any:
        """A `scipy.sparse.csr_array` by row, with each arc's least weight, or else 1.

        An undirected edge is in it both ways. Under MPI each rank's has the whole shape and some of
        the rows, as `from_scipy` takes them.
        """
        with self.context._call:
            return as_scipy(self._resident.handle, self.n)

    def _find(self, name: str, ids: Vertices) -> Rows:
        rows = self._resident.ids.find(name, ids)
        if rows is None:
            raise InputError(f"{name} cannot be None")
        return rows

    def _values(self, values: Values) -> dict[str, Any]:
        if values is None:
            return {}
        if isinstance(values, Mapping):
            rows, values = self._find("values", list(values)), list(values.values())
        elif hasattr(values, "iloc"):
            rows = self._find("values", values.index)
        else:
            rows = np.arange(self.n, dtype=np.int64)
        values = finite_doubles("values", values)
        if len(values) != len(rows):
            raise InputError(
                f"there are {len(values)} values for {self.n} vertices; to give only some a value, "
                "pass a dict or a pandas Series by id"
            )
        return {"valued": rows, "values": values}

    def _cells(self, sources: int, targets: int) -> NDArray[np.float64]:
        """Linux may grant more than it has, and end the process once that is filled."""
        needed, room = 8 * sources * targets, self.context._handle.host_room()
        if needed > room:
            raise OutOfMemoryError(
                f"a matrix of {sources} by {targets} takes {needed / 1e9:.1f} GB, but the host has "
                f"{room / 1e9:.1f} GB free; give output= a .h5 file, which is written in slabs"
            )
        return np.empty(sources * targets)

    def _shards(self, asked: int | None, weighted: bool = False) -> int:
        if asked is not None or self.context.ranks == 1:
            return asked or 0
        return _native.FEWEST_WEIGHTED_SHARDS if weighted else _native.FEWEST_SHARDS

    @property
    def ids(self) -> NDArray[Any]:
        """The ids of `rows`. Under MPI all ranks must ask."""
        with self.context._call:
            return self._resident.ids.own()

    @collective(own=("ids",))
    def rows_of(self, ids: Vertices) -> NDArray[np.int64]:
        """The rows of these ids. Under MPI all ranks must ask, each for its own."""
        with self.context._call:
            rows = self._resident.ids.find("ids", ids)
            return np.empty(0, np.int64) if rows is None else rows

    @collective(own=("rows",))
    def ids_of(self, rows: Vertices) -> NDArray[Any]:
        """The ids of these rows, none of which may be -1. Under MPI all must ask, for their own."""
        with self.context._call:
            return self._resident.ids.of(self._resident.ids.check_rows("rows", rows))

    @collective(output="path")
    def save(self, path: FilePath) -> None:
        """Writes Spate's HDF5 graph file, which the program reads; or to a .tsv, an edge table."""
        with self.context._call:
            self._resident.ids.check_can_save()
            handle, name = self._resident.handle, encode_path(path)
            (handle.write if name.lower().endswith(b".tsv") else handle.save)(name)

    @collective(output="path")
    def save_result(
        self,
        path: FilePath,
        *,
        table: Literal["edges", "steps", "loads"] | None = None,
        reached_only: bool = False,
    ) -> None:
        """Writes the latest query's result, or one of its further tables, to a .h5 or .tsv file."""
        with self.context._call:
            searcher = self._resident.latest_searcher
            if searcher is None:
                raise InputError(
                    "the graph has no result to save; a result that is a graph has `save`"
                )
            searcher.choose_table(table=table)
            searcher.write(encode_path(path), reached_only)

    def __repr__(self) -> str:
        way = "directed" if self.directed else "undirected"
        return f"<spate.Graph: {way}, {self.n} vertices, on {self.context.device_name}>"


def _turn_round(limits: Limits) -> None:
    """For a query that searches towards the vertices that it is about."""
    direction = limits.get("direction", "forward")
    if direction in ("forward", "reverse"):
        limits["direction"] = "reverse" if direction == "forward" else "forward"


def _weight_options(weighted: bool, max_distance: float | None, precision: str) -> dict[str, Any]:
    if not weighted and (max_distance is not None or precision != "double"):
        raise InputError("max_distance and precision need weighted=True")
    return {
        "weighted": weighted,
        "max_distance": max_distance,
        "precision": choice("precision", precision, ("double", "single")),
    }
