"""Graphs larger than the card. Under SPATE_HOST_PERCENT the CPU stands in for one."""

import pytest
import spate

SCRIPT = """
import os
import numpy as np, pytest, spate
from scipy.sparse import csgraph, csr_array

rng = np.random.default_rng(1)
ends = rng.integers(0, 40_000, (2, 4_000_000))
matrix = csr_array((rng.integers(1, 9, ends.shape[1]).astype(float), ends))
hops = csgraph.shortest_path(matrix, indices=0, unweighted=True)

os.environ["SPATE_MEMORY_BYTES"] = "50000000"
g = spate.Graph.from_scipy(matrix, context=spate.Context(host_rows_gb=1))
for direction in ("reverse", "forward"):
    depth = g.bfs(0, direction=direction).depth
assert (depth == hops).all()
assert g.context.host_row_bytes == 0, "the other direction should have made way"
g.close()

os.environ["SPATE_MEMORY_BYTES"] = "25000000"
with pytest.raises(spate.OutOfMemoryError, match="does not fit"):
    spate.Graph.from_scipy(matrix, context=spate.Context(host_rows_gb=0)).bfs(0)
g = spate.Graph.from_scipy(matrix)
assert (g.bfs(0).depth == hops).all()
assert 0 < g.context.host_row_bytes < 8 * matrix.nnz
assert (g.sssp(0).distance == csgraph.dijkstra(matrix, indices=0)).all()
assert g.context.host_row_bytes > 16 * matrix.nnz
"""


def test_rows_lie_on_the_host_only_if_they_must(run):
    run("python", "-c", SCRIPT, SPATE_HOST_PERCENT="0", SPATE_ROUND_BYTES="4194304")


@pytest.mark.parametrize("bound", [-1, "3", float("nan"), float("inf")])
def test_a_bad_bound_is_refused(bound):
    with pytest.raises(spate.InputError, match="host_rows_gb"):
        spate.Context(host_rows_gb=bound)
