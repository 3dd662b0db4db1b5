"""Edges in other libraries' forms, as the arguments of spate_graph_from_views."""

import math
import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spate.arguments import (
    Vector,
    device_of,
    encode,
    host_array,
    is_missing,
    is_text,
    numbers,
    object_array,
    on_its_device,
    texts,
)
from spate.context import Context
from spate.errors import InputError
from spate.ids import INDICES, NAMES, NUMBERS, GivenIds, check_floats
from spate.kinds import as_masks, count_relations
from spate.weights import Place, as_doubles


@dataclass
class Edges:
    """Under MPI, every rank must gather as often as its peers, whatever its own share holds."""

    context: Context
    copy: bool
    views: dict[str, object] = field(default_factory=dict)
    given: GivenIds | None = None

    def add(self, name: str, values: Vector, borrow: bool = False) -> None:
        """`borrow` is for values that are a copy already, or that the library copies."""
        stream, threads = self.context._stream, self.context.threads
        self.views[name] = numbers(name, values, stream, threads, self.copy and not borrow)

    def add_weights(self, weights: Vector, place: Place = "weights[{}]".format) -> None:
        if weights is None or device_of(weights) is not None:
            self.add("weights", weights)
            return
        array = host_array("weights", weights)
        doubles = as_doubles(array, place)
        self.add("weights", doubles, doubles is not array or isinstance(weights, list | tuple))

    def agree_on(self, name: str, form: str, has_edges: bool) -> str:
        """An empty share does not show whether it is of names or numbers, so its peers say."""
        forms = self.context._gather(form if has_edges else None)
        shown = {one: rank for rank, one in enumerate(forms) if one is not None}
        if len(shown) > 1:
            told = ", but ".join(f"{one} on rank {rank}" for one, rank in shown.items())
            raise InputError(f"the {name} are {told}")
        return next(iter(shown), form)

    def list_ids(self, ids: Vector) -> int | None:
        """Takes the ids of all rows, if the caller lists them, and gives their number."""
        count = integers = names = None
        if ids is not None:
            self.given = GivenIds(ids)
            count, integers = len(self.given.array), self.given.numbers()
            names = self.given.names() if integers is None else None
            self.views.update(
                vertex_count=count,
                vertex_numbers=integers if count else None,
                names=names,
                ids=NAMES if names else INDICES,
            )
        if self.context.ranks > 1:
            digest = zlib.crc32(repr(names).encode() if integers is None else integers.data)
            if len(set(self.context._gather((count, digest)))) > 1:
                raise InputError("the ranks were not all given the same ids, in the same order")
        return count

    def add_kinds(self, kinds: Vector, masks: Vector, has_edges: bool) -> None:
        if kinds is not None and masks is not None:
            raise InputError("give kinds or masks, not both")
        form = "masks" if masks is not None else "missing" if kinds is None else "given"
        if (form := self.agree_on("kinds", form, has_edges)) != "given":
            self.add("masks", masks)
            self.views.update(kinds=self.views.pop("masks"), kinds_are_masks=form == "masks")
            return
        kinds = [] if kinds is None else kinds
        array = kinds if device_of(kinds) is not None else host_array("kinds", kinds)
        counts = self.context._gather(count_relations(array))
        if None in counts:
            self.add_relations(array, "kinds[{}]".format)
            return
        # Relation i is then kind i, even if no edge has it.
        self.views["kind_names"] = [str(i) for i in range(max(filter(None, counts), default=0))]
        self.add("kinds", array, isinstance(kinds, list | tuple))

    def add_relations(self, kinds: Vector, place: Place) -> None:
        """Each distinct value is a kind, even a number, as in a file's column."""
        masks, names = as_masks(self.context, kinds, place)
        self.views.update(kind_names=names, kinds_are_masks=True)
        self.add("kinds", masks, borrow=True)

    def add_ends_by_id(self, ends: Vector) -> None:
        """`ends` has each edge's source and then its target."""
        codes, distinct = encode("the ends", ends)
        if self.given is not None:
            codes = self.given.find(distinct)[codes]
        elif all(isinstance(id, str | bytes) for id in distinct):
            self.views.update(names=distinct, ids=NAMES)
        elif self.context.ranks == 1:
            self.list_ids(distinct)
        else:
            raise InputError("under MPI, the ends must be all names or all integers, or be in ids=")
        self.add("sources", codes[0::2], borrow=True)
        self.add("targets", codes[1::2], borrow=True)


def from_arrays(edges: Edges, sources: Vector, targets: Vector, n: int | None, ids: Vector) -> None:
    if len(sources) != len(targets):
        raise InputError(f"there are {len(sources)} sources but {len(targets)} targets")
    count = edges.list_ids(ids)
    form = "names" if is_text("sources", sources) else "rows"
    form = edges.agree_on("ends", form, len(sources) > 0)
    if n is not None and n != count and (form == "names" or ids is not None):
        raise InputError(f"n is {n}, so ids must list that many")
    if form == "names":
        ends = np.empty(2 * len(sources), object)
        ends[0::2], ends[1::2] = texts("sources", sources), texts("targets", targets)
        edges.add_ends_by_id(ends)
        return
    if ids is None:
        edges.views.update(vertex_count=n, counts_vertices=n is None)
    edges.add("sources", sources)
    edges.add("targets", targets)


def from_sparse(edges: Edges, matrix: Any, ids: Vector) -> None:
    if not hasattr(matrix, "tocsr"):
        raise InputError(f"a {type(matrix).__name__} is no sparse matrix; scipy.sparse makes one")
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"the matrix must be square, not of shape {matrix.shape}")
    if (form := matrix.format) not in ("csr", "csc"):
        with on_its_device(getattr(matrix, "data", None)):
            matrix = matrix.tocsr(copy=True)
        edges.copy = False
    if form == "bsr":
        matrix.eliminate_zeros()  # which only fill its blocks
    if (count := edges.list_ids(ids)) not in (None, matrix.shape[0]):
        raise InputError(f"there are {count} ids for a matrix of {matrix.shape[0]} rows")
    edges.views["vertex_count"] = matrix.shape[0]
    by_row = matrix.format == "csr"
    edges.add("source_offsets" if by_row else "target_offsets", matrix.indptr)
    edges.add("targets" if by_row else "sources", matrix.indices)
    edges.add_weights(matrix.data, "the matrix's data[{}]".format)


def _column_of(frame: Any, name: object) -> Any:
    """A column of a pandas frame or a level of its index, without a gap."""
    columns, levels = list(frame.columns), [one for one in frame.index.names if one is not None]
    if columns.count(name) == 1:
        column = frame[name]
    elif name not in columns and levels.count(name) == 1:
        column = frame.index.get_level_values(name).to_series(frame.index)
    else:
        index = f", and in its index {levels}" if levels else ""
        raise InputError(f"the frame needs one column {name!r}, and has {columns}{index}")
    _refuse_gaps(frame, name, column.isna().to_numpy())
    return column


def _row_of(frame: Any, place: int) -> str:
    return f"row {frame.index[place : place + 1].tolist()[0]!r}"


def _refuse_gaps(frame: Any, name: object, gaps: NDArray[np.bool_]) -> None:
    if gaps.any():
        raise InputError(f"column {name!r} has no value in {_row_of(frame, int(gaps.argmax()))}")


def _add_columns_of_ends(edges: Edges, sources: Any, targets: Any, ids: Vector) -> None:
    import pandas as pd

    forms = set()
    for column in (sources, targets):
        values = column.cat.categories if column.dtype == "category" else column
        forms.add(form := pd.api.types.infer_dtype(values))
        if form not in ("integer", "string"):
            check_floats(f"column {column.name!r}", np.asarray(column))
    form = "integers" if forms == {"integer"} else "not integers"
    if edges.list_ids(ids) is None and edges.agree_on("ends", form, len(sources) > 0) == "integers":
        edges.views["ids"] = NUMBERS
        edges.add("sources", sources, borrow=True)
        edges.add("targets", targets, borrow=True)
        return
    if sources.dtype != targets.dtype:  # joining them could round integers
        sources, targets = sources.astype(object), targets.astype(object)
    interleaved = np.arange(2 * len(sources)).reshape(2, -1).T.ravel()
    edges.add_ends_by_id(pd.concat([sources, targets], ignore_index=True).take(interleaved))


def from_frame(
    edges: Edges, frame: Any, ends: tuple[object, object], weight: object, kind: object, ids: Vector
) -> None:
    if not hasattr(frame, "iloc") or not hasattr(frame, "columns"):
        raise InputError(f"a {type(frame).__name__} is no DataFrame of pandas")

    def place_in(name: object) -> Place:
        return lambda i: f"column {name!r} in {_row_of(frame, i)}"

    _add_columns_of_ends(edges, _column_of(frame, ends[0]), _column_of(frame, ends[1]), ids)
    if weight is not None:
        edges.add_weights(_column_of(frame, weight), place_in(weight))
        _refuse_gaps(frame, weight, np.isnan(np.asarray(edges.views["weights"])))  # as text
    if kind is not None:
        edges.add_relations(_column_of(frame, kind), place_in(kind))


def from_networkx(
    edges: Edges, graph: Any, weight: str | None, kind: str | None, default: float | None
) -> None:
    if not hasattr(graph, "is_multigraph"):
        raise InputError(f"a {type(graph).__name__} is no graph of NetworkX")
    edges.views["undirected"] = not graph.is_directed()
    edges.list_ids(list(graph))
    triples = list(graph.edges(data=True))
    edges.add_ends_by_id(object_array([end for triple in triples for end in triple[:2]]))

    def edge(i: int) -> str:
        return f"the edge from {triples[i][0]!r} to {triples[i][1]!r}"

    if weight is not None:
        _add_attribute_as_weights(edges, [data for _, _, data in triples], weight, default, edge)
    elif default is not None:
        raise InputError("default_weight needs the name of an attribute as weight")
    if kind is not None:
        kinds = [data.get(kind) for _, _, data in triples]
        for i, one in enumerate(kinds):
            if one is None:
                raise InputError(f"{edge(i)} has no {kind!r}")
        edges.add_relations(object_array(kinds), lambda i: f"{kind!r} of {edge(i)}")


def _add_attribute_as_weights(
    edges: Edges, attributes: list[Any], name: str, default: float | None, edge: Place
) -> None:
    has_it = any(name in data for data in attributes)
    if set(edges.context._gather(has_it if attributes else None)) - {None} == {False}:
        if name != "weight":
            raise InputError(f"no edge has the attribute {name!r}")
        if default is None:
            return
    values = [data.get(name) for data in attributes]
    values = [math.nan if is_missing(one) else one for one in values]
    weights = as_doubles(object_array(values), lambda i: f"{name!r} of {edge(i)}")
    lacking = np.flatnonzero(np.isnan(weights))
    if default is not None:
        weights[lacking] = as_doubles(object_array([default]), lambda _: "default_weight")
    elif len(lacking):
        raise InputError(
            f"{edge(lacking[0])} has no {name!r} ({len(lacking)} of {len(values)} edges lack it); "
            "give a default_weight, or pass weight=None"
        )
    edges.add("weights", weights, borrow=True)
