"""The order, sizes and graph of components, and all shortest paths, against NetworkX."""

import math
from collections import Counter
from itertools import pairwise

import networkx as nx
import pytest
import spate


def pairs_of(graph):
    table = graph.edges().to_pandas()
    return set(zip(table.source, table.target, strict=True))


def named_graph(seed):
    graph = nx.relabel_nodes(nx.gnm_random_graph(60, 130, seed, directed=True), "v{}".format)
    for number, (*_, data) in enumerate(graph.edges(data=True)):
        data["weight"] = 1 + number % 2
    return graph


@pytest.mark.parametrize("direction", ["forward", "reverse"])
def test_components_have_an_order_sizes_and_a_graph(direction):
    peer = named_graph(1)
    g = spate.Graph.from_networkx(peer)
    found = g.components(
        strong=True, order=True, sizes=True, condense=True, direction=direction, validate=True
    )
    table = found.to_pandas().set_index("vertex")
    label, order = table.label.to_dict(), table.order.to_dict()
    links = {(label[u], label[v]) for u, v in peer.edges if label[u] != label[v]}
    assert len(links) > 10
    assert pairs_of(found.condensation) == links
    assert found.condensation.n == found.count == len(set(order.values()))
    assert all((order[u] < order[v]) == (direction == "forward") for u, v in links)
    sizes = zip(found.sizes.ids.tolist(), found.sizes.size.tolist(), strict=True)
    assert list(sizes) == Counter(label.values()).most_common()
    with pytest.raises(spate.InputError, match="strong=True"):
        g.components(order=True)


@pytest.mark.parametrize("weight", [None, "weight"])
def test_all_paths_are_those_of_networkx(weight):
    peer = named_graph(2)
    g = spate.Graph.from_networkx(peer)
    for target in list(peer)[:30]:
        found = g.all_paths("v3", target, weighted=bool(weight), validate=True)
        has_path = nx.has_path(peer, "v3", target)
        paths = list(nx.all_shortest_paths(peer, "v3", target, weight)) if has_path else []
        assert (found.paths, found.exact) == (len(paths), True)
        assert pairs_of(found.graph) == {edge for path in paths for edge in pairwise(path)}


def test_a_count_past_a_float_keeps_its_size():
    found = spate.Graph.generate("grid", n=1024 * 400).all_paths(0, 1024 * 400 - 1)
    assert not found.exact
    assert abs(found.paths / math.comb(1023 + 399, 399) - 1) < 1e-11
