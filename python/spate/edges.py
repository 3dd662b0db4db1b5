"""Edges in other libraries' forms, as the arguments of spate_graph_from_views."""

import math
import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spate import _native
from spate.arguments import (
    Vector,
    check_texts,
    device_of,
    encode,
    host_array,
    is_missing,
    is_text,
    numbers,
    object_array,
    on_its_device,
)
from spate.columns import Column, as_column
from spate.context import Context
from spate.errors import InputError
from spate.ids import INDICES, NAMES, GivenIds, find_column
from spate.kinds import MASK_KINDS, as_words, count_relations
from spate.weights import Place, as_doubles

# If lists of kinds need it: the edges to take, some of them several times.
Repeats = NDArray[np.intp] | None


@dataclass
class Edges:
    """Under MPI, every rank must gather as often as its peers, whatever its own share holds."""

    context: Context
    copy: bool
    views: dict[str, object] = field(default_factory=dict)
    frame: dict[str, Column | None] = field(default_factory=dict)
    given: GivenIds | None = None

    def make(self) -> _native.Graph:
        return _native.Graph.from_views(self.context._handle, frame=self.frame, **self.views)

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

    def add_kinds(self, kinds: Vector, masks: Vector, has_edges: bool) -> Repeats:
        if kinds is not None and masks is not None:
            raise InputError("give kinds or masks, not both")
        form = "masks" if masks is not None else "missing" if kinds is None else "given"
        if (form := self.agree_on("kinds", form, has_edges)) != "given":
            self.add("masks", masks)
            self.views.update(kinds=self.views.pop("masks"), kinds_are_masks=form == "masks")
            return None
        kinds = [] if kinds is None else kinds
        array = kinds if device_of(kinds) is not None else host_array("kinds", kinds)
        count = count_relations(self.context, array)
        if count is None:
            return self.add_relations(array, "kinds[{}]".format)
        # Relation i is then kind i, even if no edge has it.
        self.views["kind_names"] = [str(i) for i in range(count)]
        self.add("kinds", array, isinstance(kinds, list | tuple))
        return None

    def add_relations(self, kinds: Vector, place: Place) -> Repeats:
        """Each distinct value is a kind, even a number, as in a file's column."""
        words, names, repeats = as_words(self.context, kinds, place)
        self.views.update(kind_names=names, kinds_are_masks=len(names) <= MASK_KINDS)
        self.add("kinds", words, borrow=True)
        return repeats

    def add_ends(self, sources: Column, targets: Column) -> None:
        """Ids that the library numbers; or finds among those listed, in a graph without edges."""
        if self.given is None:
            self.frame.update(sources=sources, targets=targets)
            return
        ids = {name: view for name, view in self.views.items() if not name.startswith("kind")}
        listed = _native.Graph.from_views(self.context._handle, frame={}, **ids)
        try:
            self.add("sources", find_column(listed, sources), borrow=True)
            self.add("targets", find_column(listed, targets), borrow=True)
        finally:
            listed.free()

    def add_objects_as_ends(self, ends: Vector) -> None:
        """Ids that only Python can compare: each edge's source and then its target."""
        codes, distinct = encode("the ends", ends)
        if self.given is not None:
            codes = self.given.find(distinct)[codes]
        elif self.context.ranks == 1:
            self.list_ids(distinct)
        else:
            raise InputError("under MPI, the ends must be all names or all integers, or be in ids=")
        self.add("sources", codes[0::2], borrow=True)
        self.add("targets", codes[1::2], borrow=True)


def _names(name: str, values: Vector, threads: int) -> Column:
    column = as_column(name, values, threads)
    if column is None or not column.holds_text:
        check_texts(name, values)
    assert column is not None
    return column


def repeated(name: str, values: Vector, repeats: Repeats) -> Vector:
    if repeats is None or values is None:
        return values
    if len(values) != repeats.max() + 1:
        raise InputError(f"there are {len(values)} {name} but {repeats.max() + 1} kinds")
    with on_its_device(values):
        return (host_array(name, values) if device_of(values) is None else values)[repeats.tolist()]


def from_arrays(edges: Edges, sources: Vector, targets: Vector, n: int | None, ids: Vector) -> None:
    if len(sources) != len(targets):
        raise InputError(f"there are {len(sources)} sources but {len(targets)} targets")
    count = edges.list_ids(ids)
    form = "names" if is_text("sources", sources) else "rows"
    form = edges.agree_on("ends", form, len(sources) > 0)
    if n is not None and n != count and (form == "names" or ids is not None):
        raise InputError(f"n is {n}, so ids must list that many")
    if form == "names":
        threads = edges.context.threads
        edges.add_ends(_names("sources", sources, threads), _names("targets", targets, threads))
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


def from_networkx(
    edges: Edges, graph: Any, weight: str | None, kind: str | None, default: float | None
) -> None:
    if not hasattr(graph, "is_multigraph"):
        raise InputError(f"a {type(graph).__name__} is no graph of NetworkX")
    edges.views["undirected"] = not graph.is_directed()
    edges.list_ids(list(graph))
    triples = list(graph.edges(data=True))

    def edge(i: int) -> str:
        return f"the edge from {triples[i][0]!r} to {triples[i][1]!r}"

    if kind is not None:
        kinds = [data.get(kind) for _, _, data in triples]
        for i, one in enumerate(kinds):
            if one is None:
                raise InputError(f"{edge(i)} has no {kind!r}")
        repeats = edges.add_relations(object_array(kinds), lambda i: f"{kind!r} of {edge(i)}")
        triples = triples if repeats is None else [triples[i] for i in repeats]
    edges.add_objects_as_ends(object_array([end for triple in triples for end in triple[:2]]))
    if weight is not None:
        _add_attribute_as_weights(edges, [data for _, _, data in triples], weight, default, edge)
    elif default is not None:
        raise InputError("default_weight needs the name of an attribute as weight")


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
