"""A weight is what the caller gave."""

import re
from decimal import Decimal
from pathlib import Path

import h5py
import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import spate
from cases import least_matrix, wide_weights
from numpy.testing import assert_array_equal
from scipy.sparse import csgraph
from spate import Graph


def star(weights):
    """Edge i leads from 0 to i + 1, in each of the ways to give weights."""
    column = pd.Series(weights, dtype=object if isinstance(weights, list) else None)
    frame = pd.DataFrame({"source": 0, "target": range(1, len(weights) + 1), "km": column})
    graph = nx.MultiDiGraph([(0, i + 1, {"km": weight}) for i, weight in enumerate(weights)])
    yield lambda: Graph.from_edges(frame.source, frame.target, weights)
    yield lambda: Graph.from_pandas(frame, weight="km")
    yield lambda: Graph.from_networkx(graph, "km")


def streets(**shortcut):
    return nx.MultiDiGraph([(1, 2, {"weight": 60}), (2, 3, {"weight": 60}), (1, 3, shortcut)])


def every_way_in(n, sources, targets, weights, directed):
    matrix = least_matrix(n, sources, targets, weights)
    frame = pd.DataFrame({"source": sources, "target": targets, "weight": weights})
    options = {"ids": range(n), "directed": directed}
    for copy in (False, True):
        yield Graph.from_edges(sources, targets, weights, copy=copy, **options)
    yield Graph.from_edges(sources, targets, weights.tolist(), **options)
    for form in ("csr", "csc", "coo"):
        yield Graph.from_scipy(matrix.asformat(form), **options)
    yield Graph.from_pandas(frame, weight="weight", **options)
    yield Graph.from_pandas(frame.astype({"weight": str}), weight="weight", **options)

    rows = list(zip(sources.tolist(), targets.tolist(), weights.tolist(), strict=True))
    graph = nx.empty_graph(n, nx.MultiDiGraph if directed else nx.MultiGraph)
    graph.add_weighted_edges_from(rows)
    yield Graph.from_networkx(graph)
    theirs = igraph.Graph(n, [row[:2] for row in rows], directed, edge_attrs={"weight": weights})
    yield Graph.from_pandas(theirs.get_edge_dataframe(), weight="weight", **options)

    Path("g.tsv").write_text("".join(f"{s}\t{t}\t{weight!r}\n" for s, t, weight in rows))
    Path("all.txt").write_text("".join(f"{i}\n" for i in range(n)))
    yield Graph.open("g.tsv", vertices="all.txt", undirected=not directed)
    with h5py.File("cells.h5", "w") as file:
        file.update(data=matrix.data, indices=matrix.indices, indptr=matrix.indptr)
        file.attrs.update({"encoding-type": "csr_matrix", "shape": (n, n)})
    yield Graph.open("cells.h5", undirected=not directed)


@pytest.mark.filterwarnings("ignore:.*are zero, and count as edges")
@pytest.mark.parametrize("seed", range(16))
def test_distances_equal_scipys_to_the_bit(seed):
    n, directed = 5 + 9 * seed, seed % 8 < 4
    sources, targets = np.random.default_rng(seed).integers(0, n, (2, 4 * n))
    weights = wide_weights(seed, 4 * n)
    matrix, source = least_matrix(n, sources, targets, weights), sources[0]
    expected = csgraph.dijkstra(matrix, directed, source)
    reached = np.flatnonzero(np.isfinite(expected))
    target = reached[expected[reached].argsort()[len(reached) // 2]]
    for made in every_way_in(n, sources, targets, weights, directed):
        made.save("saved.h5")
        for g in (made, Graph.open("saved.h5")):
            assert_array_equal(g.sssp(source, validate=True).distance, expected)
            for limit in (expected[target], np.nextafter(expected[target], 0)):
                within = np.where(expected <= limit, expected, np.inf)
                assert_array_equal(g.sssp(source, max_distance=limit).distance, within)
                routes = g.paths([source] * n, range(n), weighted=True, max_distance=limit)
                assert_array_equal(routes.distance, within)
            path = g.path(source, target, weighted=True, max_distance=expected[target])
            assert path.distance == np.cumsum([0, *path.weight[1:]])[-1] == expected[target]


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "g", "i8", "u4", "O"])
def test_a_weight_of_any_type_is_kept(dtype):
    weights = np.array([0.1, 999.9] if dtype[0] in "fgO" else [2**24 + 1, 2**32 - 1], dtype)
    for make in star(weights):
        assert make().sssp(0).distance[1:].tolist() == [float(one) for one in weights]


def test_a_saved_result_keeps_every_bit():
    weights = np.random.default_rng(1).random(50)
    g = Graph.from_edges(range(50), range(1, 51), weights)
    g.sssp(0)
    g.save_result("result.tsv")
    g.save_result("result.h5")
    table = pd.read_csv("result.tsv", sep="\t", float_precision="round_trip")
    with h5py.File("result.h5") as file:
        for distances in (table.distance, file["distance"]):
            assert_array_equal(distances[1:], weights.cumsum())


def test_networkx_without_the_attribute_has_no_weights():
    graph = nx.DiGraph([(1, 2, {"length": 9.0})])
    assert not Graph.from_networkx(graph).weighted
    with pytest.raises(spate.InputError, match="weights"):
        Graph.from_networkx(graph).path(1, 2, weighted=True)
    assert Graph.from_networkx(graph, default_weight=4).sssp(1).max_distance == 4
    with pytest.raises(spate.InputError, match="no edge has the attribute 'lenght'"):
        Graph.from_networkx(graph, "lenght", default_weight=4)


@pytest.mark.parametrize("gap", [{}, *({"weight": gap} for gap in (None, np.nan, pd.NA, "nan"))])
def test_networkx_edges_that_lack_a_weight_need_a_default(gap):
    with pytest.raises(spate.InputError, match="edge from 1 to 3 has no 'weight'.*default_weight"):
        Graph.from_networkx(streets(**gap))
    for default, distance in ((0, 0), (500, 120)):
        g = Graph.from_networkx(streets(**gap), default_weight=default)
        assert g.path(1, 3, weighted=True).distance == distance
    assert Graph.from_networkx(streets(**gap), None).path(1, 3).length == 1


@pytest.mark.parametrize(
    "form", [list, np.array, pd.Categorical, pd.array, lambda texts: np.array(texts, "S")]
)
def test_numbers_stored_as_text_are_numbers(form):
    for make in star(form(["10.5", " 7 ", "25e-2", "0", "+3."])):
        assert make().sssp(0).distance.tolist() == [0, 10.5, 7, 0.25, 0, 3]


@pytest.mark.parametrize(
    "bad",
    ["", "5 km", "1_0", "1,5", "1e999", 10**400, Decimal("1e999"), [1], np.timedelta64(1, "s")],
)
def test_a_weight_that_is_no_number_is_named(bad):
    places = ["weights[1]", "column 'km' in row 1", "'km' of the edge from 0 to 2"]
    for make, place in zip(star([1, bad]), places, strict=True):
        with pytest.raises(spate.InputError, match=re.escape(place)):
            make()


@pytest.mark.parametrize(
    "weights",
    [[0.5, 2**53 + 1], np.array([2**60, 2**63 - 1]), np.array([1, 2**64 - 1], "u8"), [1, "1e-999"]],
)
def test_no_weight_is_rounded_in_silence(weights):
    for make in star(weights):
        with pytest.warns(spate.SpateWarning, match=f"not hold 1 of .* is {weights[1]}, "):
            assert make().sssp(0).distance[2] == float(weights[1])
