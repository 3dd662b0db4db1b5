#!/usr/bin/env python3
"""Times frames on their way in and ids on their way out, and checks every answer."""

import argparse
import importlib.util
import os
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import spate
from numpy.typing import NDArray

GROUPS = 100  # no edge joins two
RANDOM = np.random.default_rng(1)


def require(holds: object, what: str) -> None:
    if not holds:
        raise SystemExit(f"wrong result: {what}")


def make_ids(form: str, n: int) -> Any:
    """Distinct numbers of up to 12 digits, in no order; or names made of them."""
    numbers = pa.array(RANDOM.choice(10**12, n, replace=False))
    if form == "numbers":
        return numbers
    parts = [pa.scalar(text, pa.large_string()) for text in ("user", "_")]
    return pc.binary_join_element_wise(parts[0], numbers.cast(pa.large_string()), parts[1])


def to_components(context: spate.Context, form: str, rows: int, n: int, repeats: int) -> None:
    ids = make_ids(form, n)
    sources = RANDOM.integers(0, n // GROUPS * GROUPS, rows, np.int32)
    targets = RANDOM.integers(0, n // GROUPS, rows, np.int32) * GROUPS + sources % GROUPS
    frame = pa.table({"source": ids.take(sources), "target": ids.take(targets)}).to_pandas()
    for _ in range(repeats):
        start = time.perf_counter()
        with spate.Graph.from_pandas(frame, context=context) as g:
            made = time.perf_counter()
            label = g.components().label
            end = time.perf_counter()
        print(f"{rows} rows, {n} {form} ({frame.source.dtype}): {end - start:.3f} s,", end=" ")
        print(f"of which from_pandas {made - start:.3f}")
    with spate.Graph.from_pandas(frame, context=context) as g:
        require(np.array_equal(g.components(validate=True).label, label), "the labels")
        is_used = np.zeros(n, bool)
        is_used[sources] = is_used[targets] = True
        used = np.flatnonzero(is_used)
        found = g.rows_of(ids.take(used))
        require(g.n == len(used), "the number of vertices")
        require(pa.array(g.ids[found], ids.type) == ids.take(used), "the ids")
    own = np.zeros(n, np.int32)
    own[used] = label[found]
    require(np.array_equal(own[sources], own[targets]), "the ends' components")
    require(
        len(np.unique(own[used] * np.int64(GROUPS) + used % GROUPS)) == len(set(label)), "parts"
    )


def race(what: str, calls: dict[str, Callable[[], Any]], same: Callable[[Any, Any], bool]) -> None:
    """The least of three times, in this process's processor time."""
    times: dict[str, float] = {}
    answers = []
    for who, call in calls.items():
        for _ in range(3):
            start = time.process_time()
            answer = call()
            times[who] = min(times.get(who, np.inf), time.process_time() - start)
        answers.append(answer)
    require(all(same(answers[0], answer) for answer in answers), what)
    print(f"{what:38}", *(f"{who} {1e3 * seconds:8.2f} ms  " for who, seconds in times.items()))


def race_rows_of(graphs: list[spate.Graph], ids: Any, asked: Any, what: str) -> None:
    """Each side makes its hash table in the time; Spate and pandas can also keep theirs."""
    listed, series, g = ids.to_pandas(), asked.to_pandas(), graphs[0]
    calls: dict[str, Callable[[], Any]] = {
        "Spate": lambda: graphs.pop().rows_of(series),
        "pandas": lambda: pd.Index(listed.array).get_indexer(series),
        "pyarrow": lambda: pc.index_in(asked, ids),
    }
    if importlib.util.find_spec("polars"):
        import polars as pl

        left, right = pl.DataFrame({"id": asked}), pl.DataFrame({"id": ids}).with_row_index()
        calls["polars"] = lambda: left.join(right, "id", "left", maintain_order="left")["index"]
    kept = list(graphs)  # so that freeing them is not timed
    race(f"rows_of, {what}", calls, np.array_equal)
    calls = {"Spate": partial(g.rows_of, series)}
    calls["pandas"] = partial(pd.Index(listed).get_indexer, series)
    race("  again", calls, np.array_equal)
    del kept


def race_to_pandas(result: spate.Depths, ids: Any, what: str) -> None:
    depth, parent, listed = result.depth, result.parent, ids.to_pandas()
    nullable = pd.array(listed, "Int64") if listed.dtype.kind == "i" else listed.array

    def table(parents: Any) -> Any:
        columns = {"vertex": listed.copy(), "depth": depth.copy(), "parent": parents}
        return pd.DataFrame(columns, copy=False)

    def from_arrow(parents: Any) -> Any:
        convert = getattr(nullable.dtype, "__from_arrow__", None)
        return table(convert(parents) if convert else parents.to_pandas())

    calls: dict[str, Callable[[], Any]] = {
        "Spate": result.to_pandas,
        "pandas": lambda: table(nullable.take(parent, allow_fill=True)),
        "pyarrow": lambda: from_arrow(ids.take(pa.array(parent, mask=parent < 0))),
    }
    if importlib.util.find_spec("polars"):
        import polars as pl

        held = pl.Series(ids)
        calls["polars"] = lambda: from_arrow(
            held.gather(pl.Series(pa.array(parent, mask=parent < 0))).to_arrow()
        )
    race(f"to_pandas, {what}", calls, lambda one, other: bool(one.equals(other)))


def beside_peers(context: spate.Context, form: str, n: int) -> None:
    """On a random tree, most of which the search reaches."""
    drawn = make_ids(form, n)
    parents: NDArray[Any] = (RANDOM.random(n) * np.arange(n)).astype(np.int64)
    frame = pa.table({"source": drawn.take(parents), "target": drawn})
    graphs = [spate.Graph.from_pandas(frame, context=context) for _ in range(3)]
    ids = pa.array(graphs[0].ids, drawn.type)
    result = graphs[0].bfs(drawn[:3], avoid=drawn[9:10])
    race_to_pandas(result, ids, f"{n} {form}")
    race_rows_of(graphs[:], ids, ids.take(RANDOM.integers(0, n, n)), f"{n} {form}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("components", "ids"))
    parser.add_argument("form", choices=("numbers", "names"))
    parser.add_argument("vertices", nargs="+", type=int)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.job == "ids":
        os.environ["POLARS_MAX_THREADS"] = "1"
        pa.set_cpu_count(1)
    context = spate.Context(threads=1 if arguments.job == "ids" else None)
    print(f"{context.device_name}, {context.threads} threads, pandas {pd.__version__}")
    for n in arguments.vertices:
        if arguments.job == "ids":
            beside_peers(context, arguments.form, n)
        else:
            to_components(context, arguments.form, arguments.rows, n, arguments.repeats)


if __name__ == "__main__":
    main()
