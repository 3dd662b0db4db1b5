#!/usr/bin/env python3
"""Times the installed package beside the C call and beside SciPy, and checks every answer."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import h5py
import numpy as np
import spate
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph


def require(holds: object, what: str) -> None:
    if not holds:
        raise SystemExit(f"wrong result: {what}")


def median_seconds(call: Callable[[int], object], roots: list[int]) -> float:
    times = []
    for root in roots:
        start = time.perf_counter()
        call(root)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def generate(context: spate.Context, name: str) -> spate.Graph:
    generator, scale = name.split(":")
    return spate.Graph.generate(generator, int(scale), context=context)


def overhead(context: spate.Context) -> None:
    """On a graph of 16 vertices, where the search's own spread hides nothing."""
    command = ["spate", "bench", "bfs", "grid:4", "--roots", "16", "--backend", context.backend]
    report = subprocess.run([*command, "--json"], check=True, capture_output=True).stdout
    g = generate(context, "grid:4")
    require(g.bfs(0).depth.tolist() == [x + y for x in range(4) for y in range(4)], "grid depths")
    roots = list(range(16)) * 200
    print(f"the C call                {1e3 * json.loads(report)['call_ms']:7.1f} us")
    print(f"g.bfs(root)               {1e6 * median_seconds(g.bfs, roots):7.1f} us")
    with_depths = median_seconds(lambda root: g.bfs(root).depth, roots)
    print(f"g.bfs(root).depth         {1e6 * with_depths:7.1f} us")


def to_arrays(g: spate.Graph, roots: list[int], arrays: Literal["numpy", "cupy", "torch"]) -> None:
    for root in roots:
        checked = g.bfs(root, validate=True, arrays=arrays).depth
        found = g.bfs(root, arrays=arrays)
        require((found.depth == checked).all(), f"depths from {root}")
        require(int((found.depth >= 0).sum()) == found.reached, f"the count from {root}")
    del found, checked

    def both(root: int) -> object:
        tree = g.bfs(root, arrays=arrays)
        return tree.depth, tree.parent

    depths = median_seconds(lambda root: g.bfs(root, arrays=arrays).depth, roots * 4)
    trees = median_seconds(both, roots * 4)
    print(f"to {arrays:6} depths {1e3 * depths:7.3f} ms, and with parents {1e3 * trees:7.3f} ms")


def device(context: spate.Context, name: str) -> None:
    g = generate(context, name)
    labels = g.components().label
    giant = np.flatnonzero(labels == np.bincount(labels).argmax())
    roots = np.random.default_rng(1).choice(giant, 16).tolist()
    print(f"{name}: the search alone {1e3 * median_seconds(g.bfs, roots * 4):7.3f} ms")
    to_arrays(g, roots, "cupy")
    to_arrays(g, roots, "torch")
    to_arrays(g, roots, "numpy")


def read_matrix(context: spate.Context, name: str) -> sparse.csr_array:
    """With the types that csgraph works in, so that it converts nothing."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph.h5")
        is_file = Path(name).exists()
        (spate.Graph.open(name, context=context) if is_file else generate(context, name)).save(path)
        with h5py.File(path) as file:
            offsets, targets = (file[key].astype("i4")[:] for key in ("pointers_to_1", "indices_1"))
    n = len(offsets) - 1
    return sparse.csr_array((np.ones(len(targets)), targets, offsets), (n, n))


def check_tree(depths: NDArray[Any], order: NDArray[Any], parents: NDArray[Any]) -> None:
    """SciPy's tree fixes every depth."""
    require(depths[order[0]] == 0 and (depths >= 0).sum() == len(order), "the reached vertices")
    require((depths[order[1:]] == depths[parents[order[1:]]] + 1).all(), "the depths")


def beside_scipy(context: spate.Context, name: str, repeats: int) -> None:
    matrix = read_matrix(context, name)
    roots = np.random.default_rng(1).choice(np.flatnonzero(np.diff(matrix.indptr)), 16).tolist()
    seconds: dict[str, list[list[float]]] = {"csgraph": [], "Spate": [], "copy=False": []}
    for _ in range(repeats):
        theirs, times = [], [time.perf_counter()]
        for root in roots:
            theirs.append(csgraph.breadth_first_order(matrix, root))
            times.append(time.perf_counter())
        seconds["csgraph"].append([times[1] - times[0], times[-1] - times[0]])
        for who, copy in (("Spate", True), ("copy=False", False)):
            ours, times = [], [time.perf_counter()]
            with spate.Graph.from_scipy(matrix, copy=copy, context=context) as g:
                for root in roots:
                    tree = g.bfs(root)
                    ours.append((tree.depth, tree.parent))
                    times.append(time.perf_counter())
            seconds[who].append([times[1] - times[0], times[-1] - times[0]])
            for (depths, _), their_tree in zip(ours, theirs, strict=True):
                check_tree(depths, *their_tree)
    for who, runs in seconds.items():
        one, all_of_them = 1e3 * np.median(runs, axis=0)
        print(f"{Path(name).name}: {who:10} one search {one:8.1f} ms, 16 {all_of_them:8.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("overhead", "device", "scipy"))
    parser.add_argument("graphs", nargs="*", default=["kron:22"], help="files, or as in kron:22")
    parser.add_argument("--backend", choices=("auto", "cuda", "cpu"), default="auto")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    context = spate.Context(backend=arguments.backend)
    print(f"{context.device_name}, {context.threads} threads")
    if arguments.job == "overhead":
        overhead(context)
    for name in arguments.graphs:
        if arguments.job == "device":
            device(context, name)
        elif arguments.job == "scipy":
            beside_scipy(context, name, arguments.repeats)


if __name__ == "__main__":
    main()
