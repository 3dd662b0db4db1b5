"""Edges in frames: pandas' own, and any that gives Arrow's C stream."""

from contextlib import suppress
from typing import Any

import numpy as np

from spate import _native
from spate.arguments import Vector, host_array
from spate.columns import Column, as_column, as_lines
from spate.edges import Edges
from spate.errors import InputError
from spate.ids import check_floats
from spate.weights import Place, as_doubles

Roles = dict[str, object]  # the headings of sources and targets, and perhaps of weights and kinds


def from_frame(edges: Edges, frame: Any, roles: Roles, ids: Vector) -> None:
    is_pandas = hasattr(type(frame), "iloc") and hasattr(frame, "columns")
    if not is_pandas and not hasattr(frame, "__arrow_c_stream__"):
        advice = "; collect() it first" if hasattr(frame, "collect") else ""
        raise InputError(
            f"a {type(frame).__name__} is no DataFrame, nor another table with Arrow's C stream "
            f"interface{advice}"
        )
    edges.agree_on("frames", "of pandas" if is_pandas else "not of pandas", True)
    edges.list_ids(ids)
    if is_pandas:
        _from_pandas(edges, frame, roles)
        return
    read = _native.read_frame(
        frame.__arrow_c_stream__(),
        lambda headings: [
            _place_of(name, headings) for name in _filled(edges, roles, headings).values()
        ],
    )
    columns = dict(zip(roles, read, strict=True))
    edges.add_ends(columns.pop("sources"), columns.pop("targets"))
    edges.frame.update(columns)


def _filled(edges: Edges, roles: Roles, headings: list[Any]) -> Roles:
    """With the ends that the caller has not named."""
    ends: Roles = {"sources": "source", "targets": "target"}
    is_open = roles["sources"] is None and roles["targets"] is None
    if is_open and not {"source", "target"} <= set(headings):
        free = [one for one in headings if one not in roles.values()]
        # Without their values, only headings can tell, or there being just two.
        lines = as_lines([map(str, free)])
        with suppress(InputError):
            places = _native.find_edge_columns(edges.context._handle, b"the frame", lines)
            ends = {"sources": free[places[0]], "targets": free[places[1]]}
    if is_open:
        edges.agree_on("ends", " and ".join(map(repr, ends.values())), True)
    return ends | {role: name for role, name in roles.items() if name is not None}


def _place_of(name: object, columns: list[Any], levels: list[Any] | None = None) -> int:
    """Among the columns, and after them the levels of the index."""
    if columns.count(name) == 1:
        return columns.index(name)
    if name not in columns and levels and levels.count(name) == 1:
        return len(columns) + levels.index(name)
    named = [level for level in levels or () if level is not None]
    index = f", and in its index {named}" if named else ""
    raise InputError(f"the frame needs one column {name!r}, and has {columns}{index}")


def _series_of(frame: Any, name: object) -> Any:
    level = _place_of(name, list(frame.columns), list(frame.index.names)) - len(frame.columns)
    return frame[name] if level < 0 else frame.index.get_level_values(name).to_series(frame.index)


def _row_of(series: Any, place: int) -> str:
    return f"row {series.index[place : place + 1].tolist()[0]!r}"


def _place_in(series: Any) -> Place:
    return lambda i: f"column {series.name!r} in {_row_of(series, i)}"


def _without_gaps(series: Any) -> Any:
    has_room = not isinstance(series.dtype, np.dtype) or series.dtype.kind not in "biu"
    if has_room and (gaps := series.isna().to_numpy()).any():
        row = _row_of(series, int(gaps.argmax()))
        raise InputError(f"column {series.name!r} has no value in {row}")
    return series


def _as_ends(series: Any, threads: int) -> Column | None:
    """None unless they are all names or all whole numbers."""
    column = as_column(series.name, series, threads)
    if column is None or series.dtype != object:  # or else none of its objects is a gap
        _without_gaps(series)
    if getattr(series.dtype, "categories", series).dtype.kind == "f":
        floats = np.asarray(series)
        return column if np.array_equal(floats, np.trunc(floats)) else None
    return column


def _add_ends(edges: Edges, sources: Any, targets: Any) -> None:
    import pandas as pd

    one, other = (_as_ends(series, edges.context.threads) for series in (sources, targets))
    is_plain = one is not None and other is not None and one.holds_text == other.holds_text
    if all(edges.context._gather(is_plain)) and (edges.given is None or edges.given.is_plain):
        assert one is not None and other is not None
        edges.add_ends(one, other)
        return
    for series in (sources, targets):
        check_floats(f"column {series.name!r}", np.asarray(series))
    if sources.dtype != targets.dtype:  # joining them could round integers
        sources, targets = sources.astype(object), targets.astype(object)
    interleaved = np.arange(2 * len(sources)).reshape(2, -1).T.ravel()
    edges.add_objects_as_ends(pd.concat([sources, targets], ignore_index=True).take(interleaved))


def _from_pandas(edges: Edges, frame: Any, roles: Roles) -> None:
    """Column by column, as its own stream needs pyarrow, and would convert all of them."""
    roles = _filled(edges, roles, [*frame.index.names, *frame.columns])
    series = {role: _series_of(frame, name) for role, name in roles.items()}
    if (kinds := series.get("kinds")) is not None:
        repeats = edges.add_relations(_without_gaps(kinds), _place_in(kinds))
        if repeats is not None:
            series = {role: column.take(repeats) for role, column in series.items()}
    _add_ends(edges, series["sources"], series["targets"])
    if (weights := series.get("weights")) is not None:
        doubles = as_doubles(host_array("weights", _without_gaps(weights)), _place_in(weights))
        if doubles.dtype.kind not in "biuf":
            raise InputError(f"weights must hold real numbers, not {doubles.dtype}")
        doubles = doubles.view(np.uint8) if doubles.dtype.kind == "b" else doubles
        edges.frame["weights"] = as_column(weights.name, doubles, edges.context.threads)
