"""Edges in other libraries' forms, as the arguments of spate_graph_from_views."""

import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from spate.arguments import Vector, encode, is_text, numbers, object_array, texts
from spate.context import Context
from spate.errors import InputError
from spate.ids import INDICES, NAMES, NUMBERS, GivenIds


@dataclass
class Edges:
    """Under MPI, every rank must gather as often as its peers, whatever its own share holds."""

    context: Context
    copy: bool = False
    views: dict[str, object] = field(default_factory=dict)
    given: GivenIds | None = None

    def add(self, name: str, values: Vector) -> None:
        self.views[name] = numbers(name, values, self.context._stream, self.copy)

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
        count = names = None
        if ids is not None:
            self.given = GivenIds(ids)
            count, names = len(self.given.array), self.given.names()
            self.views.update(vertex_count=count, names=names, ids=NAMES if names else INDICES)
        if self.context.ranks > 1:
            digest = zlib.crc32(repr(names).encode())
            if len(set(self.context._gather((count, digest)))) > 1:
                raise InputError("the ranks were not all given the same ids, in the same order")
        return count

    def add_kinds(self, kinds: Vector) -> None:
        """Names, or masks."""
        form = "missing" if kinds is None else "names" if is_text("kinds", kinds) else "masks"
        form = self.agree_on("kinds", form, kinds is not None and len(kinds) > 0)
        if form == "names" and kinds is not None:
            kinds, self.views["kind_names"] = encode("kinds", texts("kinds", kinds))
        self.add("kinds", kinds)

    def add_relations(self, relations: Vector) -> None:
        """Each distinct value is a kind, even a number, as in a file's column."""
        codes, distinct = encode("kinds", relations)
        self.views["kind_names"] = [one if isinstance(one, bytes) else str(one) for one in distinct]
        self.add("kinds", codes)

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
        self.add("sources", codes[0::2])
        self.add("targets", codes[1::2])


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
        matrix = matrix.tocsr()
    if form == "bsr":
        matrix.eliminate_zeros()  # which only fill its blocks
    if (count := edges.list_ids(ids)) not in (None, matrix.shape[0]):
        raise InputError(f"there are {count} ids for a matrix of {matrix.shape[0]} rows")
    edges.views["vertex_count"] = matrix.shape[0]
    by_row = matrix.format == "csr"
    edges.add("source_offsets" if by_row else "target_offsets", matrix.indptr)
    edges.add("targets" if by_row else "sources", matrix.indices)
    edges.add("weights", matrix.data)


def column_of(frame: Any, name: object) -> Any:
    """Of a pandas frame, without a gap."""
    if not hasattr(frame, "iloc") or not hasattr(frame, "columns"):
        raise InputError(f"a {type(frame).__name__} is no DataFrame of pandas")
    if list(frame.columns).count(name) != 1:
        raise InputError(f"the frame needs one column {name!r}, and has {list(frame.columns)}")
    column = frame[name]
    if column.hasnans:
        raise InputError(f"column {name!r} has no value in row {column.index[column.isna()][0]}")
    return column


def from_columns(edges: Edges, sources: Any, targets: Any, ids: Vector) -> None:
    import pandas as pd

    def holds_integers(column: Any) -> bool:
        values = column.cat.categories if column.dtype == "category" else column
        return bool(pd.api.types.infer_dtype(values) == "integer")

    form = "integers" if holds_integers(sources) and holds_integers(targets) else "not integers"
    if edges.list_ids(ids) is None and edges.agree_on("ends", form, len(sources) > 0) == "integers":
        edges.views["ids"] = NUMBERS
        edges.add("sources", sources)
        edges.add("targets", targets)
        return
    if sources.dtype != targets.dtype:  # joining them could round integers
        sources, targets = sources.astype(object), targets.astype(object)
    in_turn = np.arange(2 * len(sources)).reshape(2, -1).T.ravel()
    edges.add_ends_by_id(pd.concat([sources, targets], ignore_index=True).take(in_turn))


def from_networkx(edges: Edges, graph: Any, weight: str | None, kind: str | None) -> None:
    if not hasattr(graph, "is_multigraph"):
        raise InputError(f"a {type(graph).__name__} is no graph of NetworkX")
    edges.views["undirected"] = not graph.is_directed()
    edges.list_ids(list(graph))
    triples = list(graph.edges(data=True))
    edges.add_ends_by_id(object_array([end for triple in triples for end in triple[:2]]))
    if weight not in (None, "weight"):
        has_it = any(weight in data for _, _, data in triples)
        if set(edges.context._gather(has_it if triples else None)) - {None} == {False}:
            raise InputError(f"no edge has the attribute {weight!r}")
    if weight is not None:
        edges.add("weights", object_array([data.get(weight, 1) for _, _, data in triples]))
    if kind is not None:
        for source, target, data in triples:
            if data.get(kind) is None:
                raise InputError(f"the edge from {source!r} to {target!r} has no {kind!r}")
        edges.add_relations(object_array([data[kind] for _, _, data in triples]))
