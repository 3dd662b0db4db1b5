"""CuPy's and PyTorch's arrays, in and out."""

import gc
import importlib

import numpy as np
import pytest
import spate
from cases import hops, least_matrix, random_edges
from numpy.testing import assert_array_equal
from scipy.sparse import csgraph


class CuPy:
    name = "cupy"

    def __init__(self, cupy):
        self.cupy = cupy
        self.put, self.get = cupy.asarray, cupy.asnumpy

    def own_stream(self):
        return self.cupy.cuda.Stream(non_blocking=True)

    def dawdle(self):
        code = """extern "C" __global__ void dawdle() {
          for (long long start = clock64(); clock64() - start < 400000000;) {}
        }"""
        self.cupy.RawKernel(code, "dawdle")((1,), (1,), ())


class Torch:
    name = "torch"

    def __init__(self, torch):
        self.torch = torch

    def put(self, values):
        return self.torch.as_tensor(values, device="cuda")

    def get(self, values):
        assert values.is_cuda
        return values.cpu().numpy()

    def own_stream(self):
        return self.torch.cuda.stream(self.torch.cuda.Stream())

    def dawdle(self):
        self.torch.cuda._sleep(400000000)


@pytest.fixture(params=[CuPy, Torch])
def library(request, gpu):
    return request.param(pytest.importorskip(request.param.name))


@pytest.mark.parametrize("seed", range(10))
def test_device_arrays_in_and_out(library, seed):
    n, sources, targets, weights = random_edges(seed)
    matrix = least_matrix(n, sources, targets, weights)
    ends = library.put(np.stack([sources, targets], axis=1).astype(["i2", "i4", "i8"][seed % 3]))
    g = spate.Graph.from_edges(ends[:, 0], ends[:, 1], library.put(weights), n=n, copy=seed == 4)
    start = library.put(np.array([0]))
    tree, weighted = g.bfs(start, arrays=library.name), g.sssp(start[0], arrays=library.name)
    scores = g.centrality("eccentricity", sources=start, arrays=library.name)
    del g, ends
    gc.collect()
    depths = hops(csgraph.dijkstra(matrix, indices=0, unweighted=True))
    assert type(tree.depth) is type(start)
    assert_array_equal(library.get(tree.depth), depths)
    assert_array_equal(tree.to_pandas().depth, depths)
    assert_array_equal(library.get(weighted.distance), csgraph.dijkstra(matrix, indices=0))
    assert (scores.ids.tolist(), scores.eccentricity.tolist()) == ([0], [depths.max()])


def test_inputs_wait_for_their_stream(library):
    steps = library.put(np.arange(1000))
    for _ in range(2):  # the first turn loads kernels, which waits for the device anyway
        targets = library.put(np.zeros(1000, np.int64))
        library.get(targets)
        with library.own_stream():
            library.dawdle()
            targets += steps
            targets += 1
            g = spate.Graph.from_edges(steps, targets, n=1001)
        assert g.bfs(0).max_depth == 1000


def test_outputs_last_until_their_stream_has_read_them(library):
    g = spate.Graph.from_edges(np.arange(999), np.arange(1, 1000), directed=False)
    for _ in range(2):
        with library.own_stream():
            depth = g.bfs(0, arrays=library.name).depth
            library.dawdle()
            doubled = depth * 2
            del depth
            others = [g.bfs(999, arrays=library.name).depth for _ in range(4)]
            assert_array_equal(library.get(doubled), 2 * np.arange(1000))
            assert library.get(others[-1])[0] == 999


def test_device_arrays_are_range_checked(library):
    ends = library.put(np.array([0, 1, 7]))
    with pytest.raises(spate.InputError, match="7"):
        spate.Graph.from_edges(ends, ends, n=3)
    with pytest.raises(spate.InputError, match="CPU"):
        spate.Graph.from_edges(ends, ends, context=spate.Context(backend="cpu"))


def test_a_sparse_matrix_of_cupy(gpu):
    pytest.importorskip("cupy")
    sparse = importlib.import_module("cupyx.scipy.sparse")
    matrix = least_matrix(*random_edges(0))
    for form in ("csr", "csc", "coo"):
        on_device = sparse.csr_matrix(matrix).asformat(form)
        g = spate.Graph.from_scipy(on_device, ids=[f"v{i}" for i in range(matrix.shape[0])])
        assert_array_equal(g.sssp("v0").distance, csgraph.dijkstra(matrix, indices=0))


def test_cupy_needs_a_gpu():
    g = spate.Graph.from_edges([0], [1], context=spate.Context(backend="cpu"))
    with pytest.raises(spate.InputError, match="GPU"):
        g.bfs(0, arrays="cupy")
