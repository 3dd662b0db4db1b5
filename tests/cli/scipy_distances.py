"""Compares `spate sssp` with SciPy's Dijkstra: on a DIMACS file, and on a seeded graph of kinds."""

import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import scipy.sparse
import scipy.sparse.csgraph


def check(graph, edges, vertices, source, first_id, *options):
    least = {}
    for start, end, weight in edges:
        least[start, end] = min(weight, least.get((start, end), np.inf))
    matrix = scipy.sparse.csr_matrix(
        (list(least.values()), tuple(zip(*least, strict=True))), (vertices,) * 2
    )
    expected = scipy.sparse.csgraph.dijkstra(matrix, indices=source)
    query = ["--source", str(source + first_id), "--validate", "-o", "out.tsv", *options]
    subprocess.run(["spate", "sssp", graph, *query], check=True)
    np.testing.assert_array_equal(np.loadtxt("out.tsv", skiprows=1, usecols=1), expected)


with Path(sys.argv[1]).open() as lines:
    roads = np.array([line.split()[1:] for line in lines if line.startswith("a")], int)
check(sys.argv[1], roads - [1, 1, 0], roads[:, :2].max(), 0, 1)

random = np.random.default_rng(12)
starts, ends = random.integers(60, size=(2, 3000))
kinds = random.integers(4, size=3000)
weights = random.random(3000) ** 4
with h5py.File("edges.h5", "w") as file:
    file.update({"s": starts, "t": ends, "k": kinds + 100, "w": weights})
subprocess.run(
    ["spate", "import", "edges.h5", "--datasets", "s,t,k,w", "-o", "once.h5"], check=True
)
subprocess.run(["spate", "import", "once.h5", "-o", "twice.h5"], check=True)
kept = (kinds == 1) | (kinds == 3)
allowed = list(zip(starts[kept], ends[kept], weights[kept], strict=True))
check("twice.h5", allowed, 60, 5, 0, "--allow", "101,103")
check("edges.h5", allowed, 60, 5, 0, "--allow", "101,103", "--datasets", "s,t,k,w")

# Tenths, large whole numbers and E-values, from text and from the graph file made of it.
for weights in (
    random.integers(1, 30, 3000) / 10,
    2**40 + random.integers(50, size=3000),
    10 ** random.uniform(-300, -30, 3000),
):
    edges = list(zip(starts.tolist(), ends.tolist(), weights.tolist(), strict=True))
    Path("edges.txt").write_text("".join(f"{s} {t} {w!r}\n" for s, t, w in edges))
    subprocess.run(["spate", "import", "edges.txt", "-o", "text.h5"], check=True)
    for graph in ("edges.txt", "text.h5"):
        check(graph, edges, 60, 5, 0)

# A Binsparse reader still sees each arc once.
with h5py.File("twice.h5") as file:
    assert len(file["indices_1"]) == len(set(zip(starts, ends, strict=True)))
    assert len(file["heavier/arcs"]) > 100
