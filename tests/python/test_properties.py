"""Every query on seeded graphs, against csgraph and NetworkX."""

import networkx as nx
import numpy as np
import pytest
import spate
from cases import hops, least_matrix, lowest_rows, random_edges
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csgraph


@pytest.fixture(params=range(40))
def case(request):
    n, *edges = random_edges(request.param)
    directed = request.param % 2 == 0
    random = np.random.default_rng(request.param)
    matrix = least_matrix(n, *edges)
    if request.param % 4 < 2:
        return spate.Graph.from_scipy(matrix, directed=directed), matrix, random
    return spate.Graph.from_edges(*edges, n=n, directed=directed), matrix, random


def test_searches_match_csgraph(case):
    g, matrix, random = case
    sources = random.integers(0, g.n, random.integers(1, 4))
    for direction in ("forward", "reverse", "both"):
        oracle = {"directed": g.directed and direction != "both", "indices": sources}
        arcs = matrix.T.tocsr() if direction == "reverse" else matrix
        depths = hops(csgraph.dijkstra(arcs, unweighted=True, min_only=True, **oracle))
        tree = g.bfs(sources, direction=direction, validate=True)
        weighted = g.sssp(sources, direction=direction, validate=True)
        assert_array_equal(tree.depth, depths)
        assert_array_equal(tree.depth[tree.parent[depths > 0]], depths[depths > 0] - 1)
        assert (tree.reached, tree.max_depth) == ((depths >= 0).sum(), depths.max())
        assert_array_equal(weighted.distance, csgraph.dijkstra(arcs, min_only=True, **oracle))
        assert_array_equal(weighted.parent < 0, depths < 0)


def test_limits_match_csgraph(case):
    g, matrix, random = case
    source, limit = int(random.integers(g.n)), int(random.integers(4))
    oracle = {"directed": g.directed, "indices": source, "limit": limit}
    depths = hops(csgraph.dijkstra(matrix, unweighted=True, **oracle))
    assert_array_equal(g.bfs(source, max_depth=limit).depth, depths)
    distances = csgraph.dijkstra(matrix, **oracle)
    assert_array_equal(g.sssp(source, max_distance=limit, precision="single").distance, distances)


def test_components_match_csgraph(case):
    g, matrix, _ = case
    for connection in ("weak", "strong"):
        count, labels = csgraph.connected_components(matrix, g.directed, connection)
        found = g.components(strong=connection == "strong")
        assert_array_equal(found.label, lowest_rows(labels))
        assert (found.count, found.largest) == (count, np.bincount(labels).max())


@pytest.mark.parametrize("weighted", [False, True])
def test_paths_match_csgraph(case, weighted):
    g, matrix, random = case
    sources, targets = random.integers(0, g.n, (2, 6))
    rows = csgraph.dijkstra(matrix, g.directed, sources, unweighted=not weighted)
    distances = rows[range(6), targets]
    routes = g.paths(sources, targets, weighted=weighted)
    assert_array_equal(routes.distance, distances)
    assert_array_equal(routes.target, targets)
    assert_array_equal(g.bfs_each(sources).reached, np.isfinite(rows).sum(axis=1))
    arcs = set(zip(*matrix.tocoo().coords, strict=True))
    arcs |= set() if g.directed else {arc[::-1] for arc in arcs}
    for source, target, distance in zip(sources, targets, distances, strict=True):
        path = g.path(source, target, weighted=weighted)
        assert (path.distance, len(path)) == (distance, path.length + 1)
        if path.length >= 0:
            assert (path.ids[0], path.ids[-1]) == (source, target)
            assert set(zip(path.ids[:-1], path.ids[1:], strict=True)) <= arcs
            assert not weighted or path.weight[1:].sum() == distance
    assert set(g.step(sources)) == {head for tail, head in arcs if tail in sources}


@pytest.mark.parametrize("seed", range(16))
def test_kinds_and_avoided_vertices_match_networkx(seed):
    n, sources, targets, weights = random_edges(seed)
    random = np.random.default_rng(seed)
    graph = (nx.MultiDiGraph if seed % 2 else nx.MultiGraph)()
    graph.add_nodes_from(f"v{i}" for i in random.permutation(n))
    graph.add_edge("v0", "v0", weight=1, by="road")
    for source, target, weight in zip(sources, targets, weights, strict=True):
        graph.add_edge(
            f"v{source}", f"v{target}", weight=weight, by=random.choice(["road", "rail"])
        )
    avoid = [f"v{i}" for i in range(1, n, 7)]
    left = nx.subgraph_view(
        graph,
        filter_node=lambda node: node not in avoid,
        filter_edge=lambda *edge: graph.edges[edge]["by"] == "road",
    )
    expected = nx.single_source_dijkstra_path_length(left, "v0")
    found = spate.Graph.from_networkx(graph, kind="by").sssp("v0", allow=["road"], avoid=avoid)
    assert found.ids.tolist() == list(graph)
    assert found.distance.tolist() == [expected.get(node, np.inf) for node in graph]


@pytest.mark.parametrize("seed", range(12))
def test_centralities_match_networkx(seed):
    graph = nx.gnm_random_graph(30 + seed, 20 + 8 * seed, seed, directed=seed % 2 == 0)
    g = spate.Graph.from_networkx(graph)
    found = g.centrality(["closeness", "harmonic", "betweenness"], direction="reverse")
    for ours, theirs in (
        (found.closeness, nx.closeness_centrality(graph)),
        (found.harmonic, nx.harmonic_centrality(graph)),
        (found.betweenness, nx.betweenness_centrality(graph, normalized=False)),
    ):
        assert_allclose(ours, [theirs[node] for node in graph], rtol=1e-9, atol=1e-12)
    some = g.centrality("closeness", sources=[7, 3], direction="reverse")
    assert (some.ids.tolist(), some.diameter) == ([3, 7], None)
    assert_allclose(some.closeness, found.closeness[[3, 7]])
