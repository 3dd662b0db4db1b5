"""A weight is what the caller gave."""

import re
from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import spate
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
