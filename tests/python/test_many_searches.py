"""Jobs of many searches, against SciPy, NetworkX and igraph."""

import gc
import pickle
from collections import Counter
from itertools import pairwise

import h5py
import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import spate
from cases import least_matrix, random_edges, wide_weights
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csgraph


class Streets:
    """Seeded, with loops, parallel edges, isolated vertices and many ties. No weight is zero."""

    def __init__(self, seed):
        self.random = random = np.random.default_rng(seed)
        self.n = n = int(random.integers(20, 70))
        self.ends = random.integers(0, n, (2, n * (1 + seed % 3)))
        self.ends = np.hstack([self.ends, self.ends[:, :9]])
        self.weights = random.integers(1, 4, self.ends.shape[1]) / (10 if seed % 4 == 3 else 1)
        self.directed = seed % 2 == 0
        self.g = spate.Graph.from_edges(*self.ends, self.weights, n=n, directed=self.directed)
        self.matrix = least_matrix(n, *self.ends, self.weights)
        self.networkx = nx.DiGraph() if self.directed else nx.Graph()
        self.networkx.add_nodes_from(range(n))
        for i in np.argsort(-self.weights):
            if self.ends[0, i] != self.ends[1, i]:
                self.networkx.add_edge(*self.ends[:, i].tolist(), weight=self.weights[i])

    def distances(self, **options):
        return csgraph.dijkstra(self.matrix, self.directed, **options)

    def by_edge(self, scores):
        return {(edge if self.directed else tuple(sorted(edge))): x for edge, x in scores.items()}


@pytest.fixture(params=range(8))
def streets(request):
    return Streets(request.param)


def towns(**options):
    return spate.Graph.from_edges(list("abca"), list("bcdd"), [1, 2, 3, 9], **options)


def check_scores(ours, theirs):
    assert_allclose(ours, [theirs[key] for key in sorted(theirs)], rtol=1e-9, atol=1e-12)


def edges_of(table):
    return list(zip(table.source.tolist(), table.target.tolist(), strict=True))


@pytest.mark.parametrize("seed", range(16))
def test_matrices_and_diameters_match_scipy(seed):
    n, *edges = random_edges(seed)
    if seed % 3:
        edges[2] = wide_weights(seed, len(edges[2]))
    directed = seed % 5 > 1
    g = spate.Graph.from_edges(*edges, n=n, directed=directed)
    random = np.random.default_rng(seed)
    few, many = random.integers(0, n, 7), random.integers(0, n, 50)
    for weighted in (False, True):
        expected = csgraph.dijkstra(least_matrix(n, *edges), directed, unweighted=not weighted)
        found = g.matrix(few, many, weighted=weighted)
        assert_array_equal(found.distance, expected[np.ix_(few, many)])
        assert found.connected == np.isfinite(found.distance).sum()
        assert_array_equal(g.matrix(many, weighted=weighted).distance, expected[np.ix_(many, many)])
        rounding = 1e-13 if weighted and seed % 3 else 0
        for direction, table in (("forward", expected), ("reverse", expected.T)):
            found = g.matrix(many, few, weighted=weighted, direction=direction)
            assert_allclose(found.distance, table[np.ix_(many, few)], rtol=rounding)
        widest = g.diameter(weighted=weighted)
        assert widest.diameter == expected[widest.ends] == expected[np.isfinite(expected)].max()
        assert isinstance(widest.diameter, float if weighted else int)


def test_values_within_reach_match_scipy(streets):
    values = streets.random.integers(-5, 50, streets.n)
    sources = streets.random.integers(0, streets.n, 40)
    limit = float(np.median(streets.weights) * 3)
    distances = streets.distances(indices=sources, limit=limit)
    within = np.isfinite(distances)
    some = {row: value for row, value in enumerate(values) if value}
    for given in (values, values.tolist(), some, pd.Series(some)[::-1]):
        found = streets.g.sssp_each(sources, values=given, max_distance=limit)
        assert_array_equal(found.value_sum, within @ values)
    assert_array_equal(found.reached, within.sum(axis=1))
    assert_array_equal(found.max_distance, distances.max(axis=1, where=within, initial=0))
    assert_allclose(found.distance_sum, distances.sum(axis=1, where=within), rtol=1e-9)
    near = streets.distances(unweighted=True) <= 2
    found = streets.g.bfs_each(sources, values=values, max_depth=2)
    assert_array_equal(found.value_sum, near[sources] @ values)
    assert_array_equal(streets.g.centrality(values=values, max_depth=2).value_sum, near @ values)


@pytest.mark.parametrize("weight", [None, "weight"])
def test_centralities_match_networkx(streets, weight):
    graph, weighted = streets.networkx, weight is not None
    found = streets.g.centrality(weighted=weighted, direction="reverse")
    check_scores(found.closeness, nx.closeness_centrality(graph, distance=weight))
    check_scores(found.harmonic, nx.harmonic_centrality(graph, distance=weight))
    whole = streets.g.centrality(weighted=weighted, direction="reverse", estimate=streets.n)
    assert (whole.estimated, whole.direction) == (True, found.direction)
    assert_allclose([whole.closeness, whole.harmonic], [found.closeness, found.harmonic], rtol=1e-9)
    assert_allclose([whole.closeness_error, whole.harmonic_error], 0, atol=1e-9)

    found = streets.g.centrality("eccentricity", weighted=weighted, edge_scores=True, validate=True)
    distances = streets.distances(unweighted=not weighted)
    assert_array_equal(found.eccentricity, np.where(np.isinf(distances), 0, distances).max(axis=1))
    assert found.diameter == found.eccentricity.max()
    assert (found.weighted, found.ignores_weights) == (weighted, not weighted)
    assert (found.distance_counts is None) == weighted
    check_scores(found.betweenness, nx.betweenness_centrality(graph, None, False, weight))
    edges = streets.by_edge(nx.edge_betweenness_centrality(graph, None, False, weight))
    assert edges_of(found.edges) == sorted(edges)
    check_scores(found.edges.betweenness, edges)


@pytest.mark.parametrize("seed", [0, 1, 2, 5])
@pytest.mark.parametrize("radius", [None, 4])
def test_centralities_within_a_radius_match_igraph(seed, radius):
    """The weights are whole, since igraph takes sums that are close for equal."""
    streets = Streets(seed)
    graph = igraph.Graph.from_networkx(streets.networkx)
    options = {"weights": "weight", "cutoff": radius}
    found = streets.g.centrality("harmonic", weighted=True, max_distance=radius, edge_scores=True)
    harmonic = graph.harmonic_centrality(mode="out", normalized=False, **options)
    assert_allclose(found.harmonic, harmonic, rtol=1e-9)
    assert_allclose(found.betweenness, graph.betweenness(**options), rtol=1e-9, atol=1e-12)
    edges = dict(zip(graph.get_edgelist(), graph.edge_betweenness(**options), strict=True))
    check_scores(found.edges.betweenness, streets.by_edge(edges))
    assert found.diameter == (None if radius else graph.diameter(weights="weight"))


@pytest.mark.parametrize("weighted", [False, True])
def test_steps_and_loads_follow_the_paths(streets, weighted):
    sources, targets = streets.random.integers(0, streets.n, (2, 60))
    volumes = streets.random.integers(0, 20, 60) / 4
    found = streets.g.paths(
        sources, targets, weighted=weighted, steps=True, loads=True, volumes=volumes
    )
    assert_array_equal(found.distance, streets.distances(unweighted=not weighted)[sources, targets])
    steps, loads = [], Counter(streets.by_edge(dict.fromkeys(streets.networkx.edges, 0)))
    for pair, volume in enumerate(volumes):
        path = streets.g.path(sources[pair], targets[pair], weighted=weighted).ids.tolist()
        steps += [[pair, step, vertex] for step, vertex in enumerate(path)]
        loads.update(streets.by_edge(dict.fromkeys(pairwise(path), volume)))
    assert found.steps.to_pandas().to_numpy().tolist() == steps
    assert edges_of(found.loads) == sorted(loads)
    check_scores(found.loads.load, loads)


def test_a_trip_may_leave_its_own_zone():
    g = towns()
    zones = {"stop_at": ["a", "b"], "weighted": True}
    assert g.matrix(["a", "b"], ["c", "d"], **zones).connected == 0
    for targets in (["c", "d"], ["d"]):
        found = g.matrix(["a", "b"], targets, leave_stops=True, **zones)
        assert found.distance[:, -1].tolist() == [9, 5]
    assert g.bfs("a", stop_at=["a", "b"], leave_stops=True).depth.tolist() == [0, 1, -1, 1]
    assert g.diameter(leave_stops=True, **zones).ends == ("a", "d")


@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_matrix_is_saved_or_written_as_it_is_made(precision):
    g = towns()
    options = {"weighted": True, "precision": precision, "max_distance": 5}
    expected = [[np.inf, 0, 5], [0, 1, np.inf]]
    found = g.matrix(["b", "a"], ["a", "b", "d"], **options)
    assert found.distance.dtype == np.float64
    table = pickle.loads(pickle.dumps(found)).to_pandas()
    assert (list(table.index), list(table.columns)) == (["b", "a"], ["a", "b", "d"])
    assert table.to_numpy().tolist() == expected
    del found
    gc.collect()
    g.save_result("saved.h5")
    g.save_result("saved.tsv")
    for name in ("made.h5", "made.tsv"):
        written = g.matrix(["b", "a"], ["a", "b", "d"], output=name, **options)
    assert (written.connected, written.ids.tolist(), written.columns) == (4, ["b", "a"], [])
    for call in (written.to_pandas, lambda: g.save_result("again.h5")):
        with pytest.raises(spate.InputError):
            call()
    for name in ("saved", "made"):
        with h5py.File(f"{name}.h5") as file:
            assert file["distance"][:].tolist() == expected
        rows = pd.read_csv(f"{name}.tsv", sep="\t").to_numpy().tolist()
        assert rows == [["b", "b", 0], ["b", "d", 5], ["a", "a", 0], ["a", "b", 1]]


def test_empty_lists_give_empty_tables():
    g = towns()
    assert g.matrix(["a", "b"], []).distance.shape == (2, 0)
    assert g.matrix([], ["a"], weighted=True).to_pandas().shape == (0, 1)
    assert g.matrix([]).distance.shape == (0, 0)
    assert g.bfs_each("a", values={}).value_sum.tolist() == [0]
    none = g.paths([], [], steps=True, loads=True, volumes=[])
    assert (len(none.steps), none.loads.load.tolist()) == (0, [0] * 4)
    assert g.diameter(avoid=list("abcd")).ends == ()


@pytest.mark.parametrize(
    ("table", "ask"),
    [
        ("edges", lambda g: g.centrality(edge_scores=True)),
        ("steps", lambda g: g.paths(["a", "d"], ["c", "a"], steps=True, loads=True)),
        ("loads", lambda g: g.paths(["a", "d"], ["c", "a"], steps=True, loads=True)),
    ],
)
def test_further_tables_last_and_are_those_of_the_program(table, ask):
    g = towns()
    alone = getattr(ask(g), table)
    result = ask(g)
    g.save_result("further.tsv", table=table)
    g.save_result("first.tsv")
    copy = pickle.loads(pickle.dumps(ask(g)))
    g.close()
    for name, found in (
        ("further", alone),
        ("further", getattr(copy, table)),
        ("first", result),
        ("first", copy),
    ):
        written = pd.read_csv(f"{name}.tsv", sep="\t")
        pd.testing.assert_frame_equal(found.to_pandas(), written, check_dtype=False)


def test_ids_may_be_any_objects():
    g = spate.Graph.from_networkx(nx.grid_2d_graph(2, 3))
    assert g.matrix([(0, 0), (0, 1)], (1, 2)).to_pandas()[(1, 2)].tolist() == [3, 2]
    assert sorted(g.diameter().ends) in ([(0, 0), (1, 2)], [(0, 2), (1, 0)])
    for values in ({(0, 1): 2, (1, 2): 5}, pd.Series({(0, 1): 2, (1, 2): 5})):
        assert g.bfs_each((0, 0), values=values, max_depth=1).value_sum.tolist() == [2]


def test_a_matrix_beyond_the_host_is_refused_at_once():
    g = spate.Graph.generate("grid", 4)
    with pytest.raises(spate.OutOfMemoryError, match="32000.0 GB.*output="):
        g.matrix(np.zeros(2_000_000, int))


@pytest.mark.parametrize(
    ("cause", "ask"),
    [
        ("weighted=True", lambda g: g.matrix("a", max_distance=3)),
        ("weighted=True", lambda g: g.centrality(max_distance=3)),
        ("weighted=True", lambda g: g.diameter(precision="single")),
        ("None", lambda g: g.matrix(None)),
        ("'z'", lambda g: g.matrix("a", "z")),
        ("direction", lambda g: g.matrix(["a", "b"], "c", direction="up")),
        ("m.txt", lambda g: g.matrix("a", output="m.txt")),
        ("depth", lambda g: g.diameter(max_depth=2)),
        ("depth", lambda g: g.sssp_each("a", max_depth=2)),
        ("stop_at", lambda g: g.bfs("a", leave_stops=True)),
        ("2 values for 4", lambda g: g.bfs_each("a", values=[1, 2])),
        ("'z'", lambda g: g.bfs_each("a", values={"z": 1})),
        ("nan", lambda g: g.bfs_each("a", values=pd.Series({"a": 1, "b": None}))),
        ("'many'", lambda g: g.bfs_each("a", values={"a": "many"})),
        ("dimension", lambda g: g.bfs_each("a", values=pd.DataFrame({"x": {"a": 1}}))),
        ("loads=True", lambda g: g.paths("a", "b", volumes=[1])),
        ("2 volumes", lambda g: g.paths("a", "b", loads=True, volumes=[1, 2])),
        ("volume", lambda g: g.paths("a", "b", loads=True, volumes=[-1])),
        ("one source", lambda g: g.centrality(estimate=0)),
        ("seed only", lambda g: g.centrality(seed=4)),
        ("estimate", lambda g: g.centrality("betweenness", estimate=2)),
        ("no table 'loads'", lambda g: g.bfs("a") and g.save_result("x.tsv", table="loads")),
    ],
)
def test_bad_arguments_are_refused(cause, ask):
    g = towns()
    with pytest.raises(spate.InputError, match=cause):
        ask(g)
    assert g.matrix("a", "c").distance.tolist() == [[2]]
