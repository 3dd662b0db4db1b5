"""Edges in other libraries' forms, as the arguments of spate_graph_from_views."""

import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from spate.arguments import Vector, encode, host_array, is_text, numbers, object_array
from spate.context import Context
from spate.errors import InputError
from spate.ids import INDICES, NAMES, NUMBERS, GivenIds


@dataclass
class Edges:
    context: Context
    copy: bool = False
    views: dict[str, object] = field(default_factory=dict)
    given: GivenIds | None = None

    def add(self, name: str, values: Vector) -> None:
        self.views[name] = numbers(name, values, self.context._stream, self.copy)

    def agree_on(self, form: int, has_edges: bool) -> int:
        """An empty share does not show whether it is of names or numbers, so its peers say."""
        shown = self.context._gather(form if has_edges else None)
        return form if has_edges else next((one for one in shown if one is not None), form)

    def list_ids(self, ids: Vector) -> GivenIds:
        self.given = GivenIds(ids)
        names = self.given.names()
        count = len(self.given.array)
        if self.context.ranks > 1:
            digest = zlib.crc32(repr(names).encode())
            if len(set(self.context._gather((count, digest)))) > 1:
                raise InputError("the ranks were not all given the same ids, in the same order")
        self.views.update(vertex_count=count, names=names, ids=INDICES if names is None else NAMES)
        return self.given

    def add_kinds(self, kinds: Vector) -> None:
        if kinds is None:
            return
        if self.agree_on(is_text("kinds", kinds), len(kinds) > 0):
            kinds, self.views["kind_names"] = encode("kinds", kinds)
        self.add("kinds", kinds)

    def add_ends_by_id(self, ends: Vector, ids: Vector) -> None:
        """`ends` has each edge's source and then its target."""
        codes, distinct = encode("the ends", ends)
        if ids is not None:
            codes = self.list_ids(ids).find(distinct)[codes]
        elif all(isinstance(id, str | bytes) for id in distinct):
            self.views.update(names=distinct, ids=NAMES)
        else:
            self.list_ids(distinct)
        self.add("sources", codes[0::2])
        self.add("targets", codes[1::2])


def from_arrays(edges: Edges, sources: Vector, targets: Vector, n: int | None, ids: Vector) -> None:
    if len(sources) != len(targets):
        raise InputError(f"there are {len(sources)} sources but {len(targets)} targets")
    if edges.agree_on(is_text("sources", sources), len(sources) > 0):
        ends = np.empty(2 * len(sources), object)
        ends[0::2], ends[1::2] = host_array("sources", sources), host_array("targets", targets)
        for place, end in enumerate(ends):
            if not isinstance(end, str | bytes):
                side = ("sources", "targets")[place % 2]
                raise InputError(f"{side}[{place // 2}] is {end!r}, where a name was expected")
        edges.add_ends_by_id(ends, ids)
    else:
        edges.views.update(vertex_count=n, counts_vertices=n is None and ids is None)
        if ids is not None:
            edges.list_ids(ids)
        edges.add("sources", sources)
        edges.add("targets", targets)
    if n is not None and edges.views.get("vertex_count") != n:
        raise InputError(f"n is {n}, so ids must list that many")


def from_sparse(edges: Edges, matrix: Any, ids: Vector) -> None:
    if not hasattr(matrix, "tocsr"):
        raise InputError(f"a {type(matrix).__name__} is no sparse matrix; scipy.sparse makes one")
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"the matrix must be square, not of shape {matrix.shape}")
    if matrix.format not in ("csr", "csc"):
        matrix = matrix.tocsr()
    edges.views["vertex_count"] = matrix.shape[0]
    if ids is not None and (count := len(edges.list_ids(ids).array)) != matrix.shape[0]:
        raise InputError(f"there are {count} ids for a matrix of {matrix.shape[0]} rows")
    by_row = matrix.format == "csr"
    edges.add("source_offsets" if by_row else "target_offsets", matrix.indptr)
    edges.add("targets" if by_row else "sources", matrix.indices)
    edges.add("weights", matrix.data)


def column_of(frame: Any, name: object) -> Any:
    """Of a pandas frame, without a gap."""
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

    form = NUMBERS if holds_integers(sources) and holds_integers(targets) else NAMES
    if ids is None and edges.agree_on(form, len(sources) > 0) == NUMBERS:
        edges.views["ids"] = NUMBERS
        edges.add("sources", sources)
        edges.add("targets", targets)
        return
    if sources.dtype != targets.dtype:  # joining them could round integers
        sources, targets = sources.astype(object), targets.astype(object)
    in_turn = np.arange(2 * len(sources)).reshape(2, -1).T.ravel()
    edges.add_ends_by_id(pd.concat([sources, targets], ignore_index=True).take(in_turn), ids)


def from_networkx(edges: Edges, graph: Any, weight: str | None, kind: str | None) -> None:
    given = edges.list_ids(list(graph))
    triples = list(graph.edges(data=True))
    edges.add("sources", given.find(source for source, _, _ in triples))
    edges.add("targets", given.find(target for _, target, _ in triples))
    if weight is not None:
        edges.add("weights", object_array([data.get(weight, 1) for _, _, data in triples]))
    if kind is not None:
        for source, target, data in triples:
            if kind not in data:
                raise InputError(f"the edge from {source!r} to {target!r} has no {kind!r}")
        edges.add_kinds([data[kind] for _, _, data in triples])
