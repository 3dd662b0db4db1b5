"""Kinds as names, relation numbers, lists and masks."""

import re

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import spate
from spate import Graph


def star(kinds):
    """Edge i leads from 0 to i + 1, in each of the ways to give kinds."""
    frame = pd.DataFrame({"source": 0, "target": range(1, len(kinds) + 1), "by": kinds})
    graph = nx.MultiDiGraph([(0, i + 1, {"by": kind}) for i, kind in enumerate(kinds)])
    yield lambda: Graph.from_edges(frame.source, frame.target, kinds=kinds)
    yield lambda: Graph.from_pandas(frame, kind="by")
    yield lambda: Graph.from_networkx(graph, kind="by")


def edges_of(g, allow):
    return (g.step(0, allow=allow) - 1).tolist()


@pytest.mark.parametrize("kinds", [[0, 1, 3, 0], [2, 1, 31, 2], [500, -1, 2**60 + 1, 500]])
@pytest.mark.parametrize("form", [list, np.array, pd.Categorical, pd.array])
def test_integers_are_relation_numbers(kinds, form):
    for make in star(form(kinds)):
        make().save("g.h5")
        for g in (make(), Graph.open("g.h5")):
            assert edges_of(g, None) == [0, 1, 2, 3]
            assert edges_of(g, kinds[0]) == edges_of(g, np.array(kinds[0])) == [0, 3]
            assert edges_of(g, kinds[2]) == [2]
            assert edges_of(g, np.array(kinds[1:3])) == [1, 2]
            with pytest.raises(spate.InputError, match="no kind '77'"):
                edges_of(g, 77)


@pytest.mark.parametrize(
    ("both", "one", "other"),
    [
        *((text, "a", "b c") for text in ("['a' 'b c']", "('a', 'b c')", "{'b c', 'a'}")),
        *((listed, 1, 2) for listed in ("[1, 2]", "[ 1\n  2]", "(1,2)", "[1. 2.]")),
        ("[False, True]", False, True),
        ([1, 2], 1.0, 2.0),
    ],
)
def test_a_list_is_its_kinds_however_it_was_saved(both, one, other):
    for make in star([both, one, other]):
        g = make()
        assert (len(g.kinds), edges_of(g, [one]), edges_of(g, [other])) == (2, [0, 1], [0, 2])


def test_brackets_alone_make_no_list():
    names = ["[road]", "(1)", "[1-2]", "[@]", "('a' 'b')"]
    assert Graph.from_edges([0] * 5, [1] * 5, kinds=names).kinds == tuple(names)


def test_relation_i_is_kind_i():
    g = Graph.from_edges([0, 0], [1, 2], kinds=np.array([3, 1], "u1"))
    assert g.kinds == ("0", "1", "2", "3")
    assert (edges_of(g, 2), edges_of(g, "0x8")) == ([], [0])


@pytest.mark.parametrize("kinds", [[2.0, 1.0], ["2", "1"], ["2.0", "1.0"]])
def test_an_integer_is_no_mask_among_numbers(kinds):
    for make in star(kinds):
        assert edges_of(make(), 1) == edges_of(make(), [1.0]) == [1]


def test_masks_have_an_argument_of_their_own():
    g = Graph.from_edges([0, 0, 0, 0], [1, 2, 3, 4], masks=[0, 1, 3, 1 << 31])
    assert edges_of(g, None) == [1, 2, 3]
    assert edges_of(g, 2) == edges_of(g, "kind1") == [2]
    with pytest.raises(spate.InputError, match="kinds or masks"):
        Graph.from_edges([0], [1], kinds=[1], masks=[1])


@pytest.mark.parametrize("form", [list, tuple, set, np.array, str])
def test_a_list_of_kinds_is_those_kinds(form):
    for make in star([form(["road", "rail"]), "rail", form(["sea"]), form(["road", "sea", "sea"])]):
        make().save("g.h5")
        for g in (make(), Graph.open("g.h5")):
            assert sorted(g.kinds) == ["rail", "road", "sea"]
            assert [edges_of(g, kind) for kind in sorted(g.kinds)] == [[0, 1], [0, 3], [2, 3]]


@pytest.mark.parametrize("count", [32, 33])
def test_lists_may_combine_any_kinds(count):
    for make in star([[i, (i + 1) % count] for i in range(count)] + [[0, 31, 7]]):
        assert edges_of(make(), 31) == [30, 31, count]


def test_an_edge_of_many_kinds_keeps_its_ids_and_weight():
    kinds = [[f"r{i}" for i in range(40)], "r7", ["x,y", "r3"]]
    frame = pd.DataFrame({"source": [*"aab"], "target": [*"bbc"], "w": [5, 2, 1], "by": kinds})
    for g in (
        Graph.from_edges(frame.source, frame.target, frame.w, kinds),
        Graph.from_pandas(frame, weight="w", kind="by"),
        Graph.from_networkx(
            nx.from_pandas_edgelist(frame, edge_attr=True, create_using=nx.MultiDiGraph),
            weight="w",
            kind="by",
        ),
    ):
        path = g.path("a", "c", weighted=True, allow=["r9", "x,y"], validate=True)
        assert (path.distance, g.path("a", "c", weighted=True, allow="r[37]").distance) == (6, 3)
        assert path.kind_names == [(), tuple(kinds[0]), ("r3", "x,y")]
        assert path.to_pandas().kinds[2] == "r3,x,y"
        assert path.columns == ["step", "vertex", "weight"]
        assert g.path("a", "c", allow=[]).kind_names == []
    with pytest.raises(spate.InputError, match="2 targets but 3 kinds"):
        Graph.from_edges([0, 0, 1], [1, 1], kinds=kinds)


@pytest.mark.parametrize("form", [np.array, pd.Categorical, lambda kinds: [*map(str, kinds)]])
def test_many_relations_are_all_kept(form):
    kinds = np.random.default_rng(1).permutation(600) % 300
    for make in star(form(kinds)):
        make().save("g.h5")
        for g in (make(), Graph.open("g.h5")):
            assert len(g.kinds) == 300
            assert edges_of(g, [299, 4]) == np.flatnonzero(np.isin(kinds, [299, 4])).tolist()
            assert edges_of(g, "2?") == np.flatnonzero(kinds // 10 == 2).tolist()
            assert g.path(0, 9).kind_names == [(), (str(kinds[8]),)]
    with pytest.raises(spate.InputError, match="a mask holds only 32"):
        edges_of(g, "0x3")


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, [], ["road", None], [["road"]], {"a": 1}])
def test_an_edge_without_a_kind_is_named(gap):
    places = ["kinds[1]", "row 1", "the edge from 0 to 2"]
    for make, place in zip(star(["road", gap]), places, strict=True):
        with pytest.raises(spate.InputError, match=re.escape(place)):
            make()
