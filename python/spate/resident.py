"""A graph in the library: its searchers, and the results that still depend on them."""

import importlib
import weakref
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypedDict, TypeVar

from spate import _native
from spate.arguments import choice
from spate.context import Context
from spate.errors import InputError, OutOfMemoryError
from spate.ids import GivenIds, Ids
from spate.kinds import Kinds
from spate.results import Result

R = TypeVar("R", bound=Result)
Vertices = Any  # one id, or many


class Limits(TypedDict, total=False):
    """The options of every query, which `Graph` describes."""

    allow: str | int | Iterable[str | int] | None
    pattern: str | None
    avoid: Vertices
    stop_at: Vertices
    leave_stops: bool
    max_depth: int | None
    direction: Literal["forward", "reverse", "both"]
    validate: bool
    arrays: Literal["numpy", "cupy", "torch"]


_LIMITS = frozenset(Limits.__annotations__)
_AS_GIVEN = {  # with the library's names for them
    "pattern": "pattern",
    "leave_stops": "leaves_stops",
    "max_depth": "max_depth",
    "validate": "validates",
}


class _Token:
    """All results of a graph hold one, so it lives while any does."""


class Resident:
    """What a `Graph` holds in the library. It outlives the `Graph`, whose finalizer closes it."""

    def __init__(
        self, owner: object, context: Context, handle: _native.Graph, given: GivenIds | None
    ) -> None:
        self._owner = weakref.ref(owner)
        self.context = context
        self.handle = handle
        self.info = handle.info()
        self.ids = Ids(handle, context, given)
        self._kinds = Kinds(handle, self.info["kinds"])
        self.latest_searcher: _native.Searcher | None = None
        self._searchers: dict[tuple[int, int], _native.Searcher] = {}
        self.latest_cells: object = None
        """The array of a matrix, which the library reads again to save it."""
        self._latest: list[weakref.ref[Result]] = []
        # Not a WeakSet of the results, in whose callbacks Python would drop a Ctrl-C.
        self._token: Callable[[], object] = lambda: None

    def searcher(self, direction: str, shards: int = 0) -> _native.Searcher:
        """Each direction is loaded for its first query, and stays while there is room."""
        way = choice("direction", direction, ("forward", "reverse", "both"))
        if shards == self.context.ranks:
            shards = 0
        key = (0 if self.info["undirected"] else way, shards)
        if key not in self._searchers:
            self.context._free_dropped()
            try:
                made = _native.Searcher.create(
                    self.handle,
                    direction=key[0],
                    graph_shards=shards,
                    no_host_rows=bool(self._searchers),
                )
            except OutOfMemoryError:
                if not self._searchers:
                    raise
                self._unload()
                return self.searcher(direction, shards)
            self._searchers[key] = made
        return self._searchers[key]

    def any_searcher(self) -> _native.Searcher | None:
        """Of those that are loaded, the first with one copy of the graph and its directions."""
        key = min(self._searchers, key=lambda key: key[::-1], default=None)
        return None if key is None else self._searchers[key]

    def limit(self, limits: Limits, query: dict[str, Any]) -> None:
        """Adds the limits to the query."""
        if not limits.keys() <= _LIMITS:
            raise TypeError(f"no query has the option {min(limits.keys() - _LIMITS)!r}")
        given: Mapping[str, Any] = limits
        for name, value in given.items():
            if name in _AS_GIVEN:
                query[_AS_GIVEN[name]] = value
            elif name in ("avoid", "stop_at"):
                query[name] = self.ids.find(name, value)
            elif name == "allow":
                query.update(self._kinds.for_query(value))
            elif name == "arrays":
                self._check_arrays(value)
        if limits.get("leave_stops") and limits.get("stop_at") is None:
            raise InputError("leave_stops needs stop_at")

    def prepare(self, limits: Limits, query: dict[str, Any], shards: int = 0) -> _native.Searcher:
        """The same, and gives the searcher that is to answer it."""
        self.limit(limits, query)
        self._fetch_latest()
        self.latest_searcher = self.latest_cells = None
        direction = limits.get("direction", "forward")
        # A lone rank follows a pattern as quickly against the arcs, so it need not load again.
        serves_both = self.info["undirected"] or self.context.ranks == 1
        if direction == "reverse" and serves_both and limits.get("pattern") is not None:
            direction, query["inverts_pattern"] = "forward", True
        return self.searcher(direction, shards)

    def run(
        self,
        kind: type[R],
        name: str,
        limits: Limits,
        query: dict[str, Any],
        shards: int = 0,
        tables: Iterable[type[Result]] = (),
    ) -> R:
        """Each of the further `tables` becomes an attribute of the result."""
        searcher = self.prepare(limits, query, shards)
        totals = getattr(searcher, name)(query)
        totals.setdefault("validated", bool(limits.get("validate")))
        arrays = limits.get("arrays", "numpy")
        for table in tables:
            shared = {key: totals[key] for key in ("seconds", "validated")}
            totals[table._table] = self._tie(
                table(self.context, searcher, self.ids, shared, arrays)
            )
        self.latest_searcher = searcher
        return self._tie(kind(self.context, searcher, self.ids, totals, arrays))

    def _tie(self, result: R) -> R:
        """Sees to it that the result has what it needs, for as long as it lives."""
        if self.context.ranks > 1:
            # Fetching is collective, and ranks read and drop their results apart.
            result._fetch_all()
            self.ids.keep()
            if result._is_list:
                _ = result.ids
            if self.ids.are_in_library:  # other ranks hold the ids of parents and labels
                result._holds = self._owner()
        else:
            self._latest.append(weakref.ref(result))
            result._holds = self._token() or _Token()
            self._token = weakref.ref(result._holds)
        return result

    def _check_arrays(self, arrays: str) -> None:
        choice("arrays", arrays, ("numpy", "cupy", "torch"))
        if arrays == "cupy" and self.context.device is None:
            raise InputError("CuPy arrays need a GPU, and this graph is on the CPU")
        importlib.import_module(arrays)

    def _fetch_latest(self) -> None:
        for latest in self._latest:
            if (result := latest()) is not None:
                result._fetch_all()
        self._latest.clear()

    def _unload(self) -> None:
        self.latest_searcher = self.latest_cells = None
        while self._searchers:
            self._searchers.popitem()[1].free()

    def close(self) -> None:
        try:
            self._fetch_latest()
            self.ids.close(keeps=self._token() is not None)
        finally:
            self._unload()
            self.handle.free()
