"""CuPy's and PyTorch's arrays, in and out."""

import gc
import importlib
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
import spate
from cases import hops, least_matrix, random_edges, wide_weights
from numpy.testing import assert_array_equal
from scipy.sparse import csgraph
from spate.arguments import numbers


class CuPy:
    name = "cupy"

    def __init__(self, cupy):
        self.cupy = cupy
        self.put, self.get = cupy.asarray, cupy.asnumpy

    def own_stream(self):
        return self.cupy.cuda.Stream(non_blocking=True)

    def gpus(self):
        return [self.cupy.cuda.Device(i) for i in range(self.cupy.cuda.runtime.getDeviceCount())]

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

    def gpus(self):
        return [self.torch.cuda.device(i) for i in range(self.torch.cuda.device_count())]

    def dawdle(self):
        self.torch.cuda._sleep(400000000)


@pytest.fixture(params=[CuPy, Torch])
def library(request, gpu):
    return request.param(pytest.importorskip(request.param.name))


@pytest.mark.parametrize("seed", range(10))
def test_device_arrays_in_and_out(library, seed):
    n, sources, targets, weights = random_edges(seed)
    weights = wide_weights(seed, len(weights)) if seed % 3 else weights
    matrix = least_matrix(n, sources, targets, weights)
    ends = library.put(np.stack([sources, targets], axis=1).astype(["i2", "i4", "i8"][seed % 3]))
    g = spate.Graph.from_edges(
        ends[:, 0], ends[:, 1], library.put(weights), n=n, copy=seed % 2 == 0
    )
    start = library.put(np.array([0]))
    tree, weighted = g.bfs(start, arrays=library.name), g.sssp(start[0], arrays=library.name)
    scores = g.centrality("eccentricity", sources=start, arrays=library.name)
    row = g.matrix(start, range(n), weighted=True, arrays=library.name)
    counted = g.bfs_each(start, values=library.put(np.ones(n)))
    del g, ends
    gc.collect()
    depths = hops(csgraph.dijkstra(matrix, indices=0, unweighted=True))
    assert type(tree.depth) is type(start)
    assert_array_equal(library.get(tree.depth), depths)
    assert_array_equal(tree.to_pandas().depth, depths)
    assert_array_equal(library.get(weighted.distance), csgraph.dijkstra(matrix, indices=0))
    assert type(row.distance) is type(start)
    assert_array_equal(library.get(row.distance), [library.get(weighted.distance)])
    assert_array_equal(row.to_pandas(), library.get(row.distance))
    assert counted.value_sum.tolist() == [tree.reached]
    assert (scores.ids.tolist(), scores.eccentricity.tolist()) == ([0], [depths.max()])


def test_a_graph_is_what_its_device_arrays_were(library):
    weights = np.random.default_rng(1).random(99)
    arrays = [library.put(one) for one in (np.arange(99), np.arange(1, 100), weights)]
    arrays.append(library.put((np.arange(99) >= 50).astype(np.int64)))
    g = spate.Graph.from_edges(*arrays)
    masked = spate.Graph.from_edges(*arrays[:2], masks=arrays[3])
    far = spate.Graph.from_edges(*arrays[:2], kinds=arrays[3] * 100)
    for array in arrays:
        array[:] = 0
    assert_array_equal(g.sssp(0, validate=True).distance[1:], weights.cumsum())
    assert (g.kinds, g.bfs(0, allow=0).reached, g.bfs(50, allow=1).reached) == (("0", "1"), 51, 50)
    assert (masked.bfs(0).reached, masked.bfs(50).reached) == (1, 50)
    assert (far.kinds, far.bfs(50, allow=100).reached) == (("0", "100"), 50)


@pytest.mark.parametrize("copy", [False, True])
def test_arrays_on_a_gpu_that_is_not_current(library, copy):
    if len(gpus := library.gpus()) < 2:
        pytest.skip("it needs two GPUs")
    with gpus[1]:
        steps, targets = library.put(np.arange(999)), library.put(np.zeros(999, np.int64))
        kinds = steps % 2
        library.dawdle()
        targets += steps + 1
    with gpus[0]:
        g = spate.Graph.from_edges(steps, targets, kinds=kinds, copy=copy)
        assert (g.context.device, g.bfs(0, arrays=library.name).depth.tolist()[-1]) == (1, 999)


@pytest.mark.parametrize("is_tensor", [False, True])
def test_an_array_is_copied_and_handed_over_on_its_own_gpu(is_tensor, monkeypatch):
    """With stand-ins for both libraries, as few machines have two GPUs."""
    steps = []

    @contextmanager
    def current(_):
        steps.append("enter")
        yield
        steps.append("leave")

    class Array:
        device = property(lambda self: "cuda:1" if is_tensor else current(1))

        def __dlpack_device__(self):
            return 2, 1

        def copy(self):
            steps.append("copy")
            return self

        def __dlpack__(self, stream):
            steps.append(f"wait for {stream}")

    torch = SimpleNamespace(Tensor=Array if is_tensor else (), cuda=SimpleNamespace(device=current))
    monkeypatch.setitem(sys.modules, "torch", torch)
    numbers("sources", Array(), stream=7, threads=1, copy=True)
    assert steps == ["enter", "copy", "wait for 7", "leave"]


@pytest.mark.parametrize("copy", [False, True])
def test_inputs_wait_for_their_stream(library, copy):
    steps = library.put(np.arange(1000))
    for _ in range(2):  # the first turn loads kernels, which waits for the device anyway
        targets = library.put(np.zeros(1000, np.int64))
        library.get(targets)
        with library.own_stream():
            library.dawdle()
            targets += steps
            targets += 1
            g = spate.Graph.from_edges(steps, targets, n=1001, copy=copy)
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
        on_device.data *= 2
        assert_array_equal(g.sssp("v0").distance, csgraph.dijkstra(matrix, indices=0))


def test_cupy_needs_a_gpu():
    g = spate.Graph.from_edges([0], [1], context=spate.Context(backend="cpu"))
    with pytest.raises(spate.InputError, match="GPU"):
        g.bfs(0, arrays="cupy")
