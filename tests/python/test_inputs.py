"""The forms that edges and ids come in, and the bad ones."""

import copy
import pickle
import re
import tracemalloc
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import spate
from spate import Graph

SOURCES, TARGETS, WEIGHTS = [0, 1, 0, 4], [1, 2, 2, 0], [1, 2, 5, 1]
DISTANCES = [0, 1, 3, np.inf, np.inf, np.inf]
INTEGERS = ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", ">i4", ">u8"]


def matrix():
    return sp.coo_array((WEIGHTS, (SOURCES, TARGETS)), (6, 6))


def layouts(values, dtype):
    plain = np.array(values, dtype)
    packed = np.zeros(len(values), [("flag", "u1"), ("value", dtype)])
    packed["value"] = values
    backwards = plain[::-1].copy()[::-1]
    return (
        plain,
        plain.repeat(3)[::3],
        backwards,
        np.frombuffer(plain.tobytes(), dtype),
        packed["value"],
    )


@pytest.mark.parametrize("dtype", INTEGERS)
def test_any_integer_type_and_layout(dtype):
    for sources, targets, weights in zip(
        layouts(SOURCES, dtype), layouts(TARGETS, "i2"), layouts(WEIGHTS, dtype), strict=True
    ):
        g = Graph.from_edges(sources, targets, weights, n=6)
        assert g.sssp(sources[:1]).distance.tolist() == DISTANCES


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8", "g", "O"])
def test_any_type_of_weight(dtype):
    g = Graph.from_edges(SOURCES, TARGETS, np.array(WEIGHTS, dtype), n=6)
    assert g.sssp(0).distance.tolist() == DISTANCES


def test_one_value_may_stand_for_all():
    g = Graph.from_edges(np.broadcast_to(2, 2), [0, 1], np.broadcast_to(True, 2))
    assert g.sssp(2).distance.tolist() == [1, 1, 0]


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia", "dok", "lil"])
@pytest.mark.parametrize("kind", ["array", "matrix"])
def test_every_sparse_form(form, kind):
    g = Graph.from_scipy(getattr(sp, f"{form}_{kind}")(matrix()))
    assert g.sssp(0).distance.tolist() == DISTANCES


def test_blocks_add_no_edges():
    blocks = matrix().tobsr((3, 3))
    assert Graph.from_scipy(blocks).sssp(0).distance.tolist() == DISTANCES
    assert blocks.nnz == 18


def test_repeated_entries():
    rows = sp.csr_array(([2.0, 1.0], [1, 1], [0, 2, 2]), (2, 2))
    assert Graph.from_scipy(rows).sssp(0).distance[1] == 1
    assert Graph.from_scipy(rows.tocoo()).sssp(0).distance[1] == 3


def test_exact_numbers_are_weights():
    g = Graph.from_edges([0, 1], [1, 2], [Decimal("1.5"), Fraction(1, 4)])
    assert g.sssp(0).distance.tolist() == [0, 1.5, 1.75]


def test_mixed_index_widths_and_stored_zeros():
    rows = matrix().tocsr()
    rows.indptr, rows.indices = rows.indptr.astype(np.int64), rows.indices.astype(np.int32)
    rows.data[0] = 0
    assert Graph.from_scipy(rows).sssp(0).distance[:3].tolist() == [0, 0, 2]


@pytest.mark.parametrize("form", ["csr", "csc"])
@pytest.mark.parametrize("copy", [False, True])
def test_a_matrix_is_copied_once_or_borrowed(form, copy):
    rows = sp.eye_array(1 << 18, k=1, format=form)
    size = rows.indptr.nbytes + rows.indices.nbytes + rows.data.nbytes
    Graph.from_scipy(matrix())
    tracemalloc.start()
    Graph.from_scipy(rows, copy=copy)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak / size == pytest.approx(int(copy), abs=0.03)


def in_arrays():
    arrays = [np.array(values) for values in (SOURCES, TARGETS, np.array(WEIGHTS, float), [0] * 4)]
    yield Graph.from_edges(*arrays, n=6), arrays
    wide = np.array([SOURCES, TARGETS, WEIGHTS, [1] * 4]).T.copy()
    yield Graph.from_edges(*wide.T[:3], masks=wide[:, 3], n=6), [wide]
    ids = np.arange(6)
    for form in ("csr", "csc"):
        rows = matrix().asformat(form)
        yield Graph.from_scipy(rows, ids=ids), [rows.data, rows.indices, rows.indptr]
    entries = matrix()
    yield Graph.from_scipy(entries, ids=ids), [entries.data, entries.row, entries.col, ids]
    wide = np.array([SOURCES, TARGETS, WEIGHTS, [0] * 4]).T
    frame = pd.DataFrame(wide, columns=["source", "target", "km", "by"], copy=False)
    yield Graph.from_pandas(frame, weight="km", kind="by", ids=range(6)), [wide]


def test_a_graph_is_what_its_arrays_were():
    for g, arrays in in_arrays():
        for array in arrays:
            array[...] = 5
        g.save("g.h5")
        for found in (g.sssp(0, validate=True), Graph.open("g.h5").sssp(0)):
            assert (found.ids.tolist(), found.distance.tolist()) == (list(range(6)), DISTANCES)


def test_several_threads_make_a_whole_copy():
    weights = np.random.default_rng(1).random(1_300_001)
    targets, expected = np.arange(1, len(weights) + 1), weights.copy()
    context = spate.Context(threads=3)
    g = Graph.from_edges(np.broadcast_to(0, len(weights)), targets, weights, context=context)
    weights[:] = targets[:] = 0
    assert np.array_equal(g.sssp(0).distance[1:], expected)


def test_borrowed_arrays_are_kept_alive_and_watched():
    g = Graph.from_edges(np.arange(50000), np.arange(50000) + 1, copy=False)
    litter = [np.full(50000, -1) for _ in range(8)]
    assert g.bfs(0).max_depth == len(litter[0])
    targets = np.array(TARGETS)
    borrowed, copied = (Graph.from_edges(SOURCES, targets, copy=copy) for copy in (False, True))
    targets[0] = 3
    assert copied.bfs(0).depth.tolist() == [0, 1, 1, -1, -1]
    with pytest.raises(spate.InputError, match="changed"):
        borrowed.bfs(0)


def test_borrowed_weights_are_watched():
    weights = np.array(WEIGHTS, float)
    g = Graph.from_edges(SOURCES, TARGETS, weights, copy=False)
    g.bfs(0)
    weights[0] += 2**-40
    with pytest.raises(spate.InputError, match="weights.*changed"):
        g.sssp(0)


def test_graphs_without_edges():
    assert Graph.from_edges([], [], n=2).bfs(1).depth.tolist() == [-1, 0]
    assert Graph.from_networkx(nx.empty_graph("ab")).components().ids.tolist() == ["a", "b"]
    assert len(Graph.from_scipy(sp.csr_array((0, 0))).components().to_pandas()) == 0


@pytest.mark.parametrize("form", [list, np.array, pd.Series, pd.Categorical, pd.array])
def test_names_are_exact_and_in_order_of_appearance(form):
    names = ["007", "7", "NA", " Zoë", "2.0", "a,b"]
    g = Graph.from_edges(form(names[:-1]), form(names[1:]), kinds=form(list("xxyxx")))
    assert g.ids.tolist() == names
    assert g.bfs("7", allow="x").depth.tolist() == [-1, 0, 1, -1, -1, -1]
    assert g.ids_of(g.rows_of(names[::-1])).tolist() == names[::-1]
    g.save("g.h5")
    assert Graph.open(Path("g.h5")).path("007", "a,b").ids.tolist() == names


@pytest.mark.parametrize(
    "ids", [[9, 3, 2**70, -1, 0, 1], list("fedcba"), [(i, 0) for i in range(6)]]
)
def test_given_ids_name_the_rows(ids):
    for g in (
        Graph.from_scipy(matrix(), ids=ids),
        Graph.from_edges(SOURCES, TARGETS, WEIGHTS, ids=ids),
    ):
        found = g.sssp(ids[0], avoid=[ids[5]])
        assert (found.ids.tolist(), found.distance.tolist()) == (ids, DISTANCES)
        assert g.path(ids[4], ids[2], weighted=True).ids.tolist() == [ids[i] for i in (4, 0, 1, 2)]


@pytest.mark.parametrize("dtype", [">i4", ">f8", "S1", "U1", "?", "m8[s]"])
def test_any_type_of_id_makes_a_table(dtype):
    ids = np.array([1, 0]).astype(dtype)
    g = Graph.from_edges([0], [1], ids=ids)
    parents = g.bfs(g.ids_of(1)).to_pandas().parent
    assert parents.isna().tolist() == [True, False]
    assert parents[1] == ids[1]


@pytest.mark.parametrize("kinds", [[0, 1, 2], [False, True, False], [0.5, 1.5, 2.5]])
def test_the_values_of_a_column_name_kinds(kinds):
    frame = pd.DataFrame({"source": [0, 1, 2], "target": [1, 2, 3], "by": kinds})
    graph = nx.from_pandas_edgelist(frame, edge_attr="by", create_using=nx.DiGraph)
    for g in (Graph.from_pandas(frame, kind="by"), Graph.from_networkx(graph, kind="by")):
        assert g.bfs(0).reached == 4
        assert g.bfs(0, allow=kinds[:2]).depth[:3].tolist() == [0, 1, 2]
        assert g.bfs(1, allow=kinds[1]).depth.tolist() == [-1, 0, 1, -1]


@pytest.mark.parametrize("dtype", ["int64", "uint64", "Int64", "category", "object"])
def test_integer_ids_of_a_frame_ascend(dtype):
    far = 2**62 + 1
    frame = pd.DataFrame({"source": [far, 7], "target": [7, 30]}, [5, 5]).astype(dtype)
    table = Graph.from_pandas(frame).bfs(7, direction="reverse").to_pandas()
    assert table.vertex.tolist() == [7, 30, far]
    assert table.parent.tolist() == [7, pd.NA, 7]
    listed = Graph.from_pandas(frame, ids=[30, 1, far, 7]).bfs(far)
    assert listed.depth.tolist() == [2, -1, 0, 1]


@pytest.mark.parametrize("ids", [[1, 2, 3], [2, 0, 1], [2**62 + 1, -(2**63), 7], [4.0, 2.0, 9.0]])
def test_integer_ids_stay_integers_in_a_file(ids, run):
    frame = pd.DataFrame({"source": ids[:2], "target": ids[1:]})
    whole = [int(id) for id in ids]
    for g in (
        Graph.from_networkx(nx.path_graph(ids, nx.DiGraph)),
        Graph.from_edges([0, 1], [1, 2], ids=np.array(ids)),
        Graph.from_scipy(sp.eye_array(3, k=1), ids=ids),
        Graph.from_pandas(frame, ids=pd.Index(ids)),
    ):
        g.save("g.h5")
        found = Graph.open("g.h5").bfs(whole[1])
        assert (found.ids.dtype, found.ids.tolist()) == (np.int64, whole)
        assert found.depth.tolist() == g.bfs(whole[1]).depth.tolist() == [-1, 0, 1]
    table = run("spate", "bfs", "g.h5", f"--source={whole[1]}", "-o", "-")
    assert f"{whole[2]}\t1\t{whole[1]}" in table


def test_ids_that_spell_integers_stay_names_in_a_file():
    Graph.from_networkx(nx.path_graph(["2", "1"])).save("g.h5")
    assert Graph.open("g.h5").ids.tolist() == ["2", "1"]


@pytest.mark.parametrize("far", [np.float64(2**53), np.float64(-(2**60)), np.float32(2**24)])
def test_floats_too_large_to_be_ids_are_refused(far):
    ids = np.array([1, far], far.dtype)
    frame = pd.DataFrame({"source": [5, 6], "target": ids})
    for call in (
        lambda: Graph.from_pandas(frame),
        lambda: Graph.from_pandas(frame.astype("category")),
        lambda: Graph.from_pandas(frame, ids=[1, 5, 6, int(far)]),
        lambda: Graph.from_networkx(nx.Graph([("a", far)])),
        lambda: Graph.from_edges([0], [1], ids=ids),
        lambda: Graph.from_edges([0], [1], ids=[int(far), int(far) + 1]).bfs(ids[1:]),
    ):
        with pytest.raises(spate.InputError, match="cannot tell ids apart"):
            call()


def test_ends_weights_and_kinds_may_be_in_the_index():
    frame = pd.DataFrame({"u": SOURCES, "v": TARGETS, "key": 0, "km": WEIGHTS})
    for levels in (["u", "v", "key"], "u", ["km", "v"]):
        g = Graph.from_pandas(frame.set_index(levels), "u", "v", "km", "key", ids=range(6))
        assert g.sssp(0, allow=0).distance.tolist() == DISTANCES
    with pytest.raises(spate.InputError, match=re.escape("in its index ['u', 'v']")):
        Graph.from_pandas(frame.set_index(["u", "v"]), "u", "w")


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_what_lives_in_the_library_is_not_duplicated(duplicate):
    g = small()
    for one in (g, g.context):
        with pytest.raises(TypeError, match=f"spate.{type(one).__name__} .*cannot be copied"):
            duplicate(one)
    assert g.bfs(0).reached == 3


def test_a_frame_equals_its_file():
    frame = pd.DataFrame({"a": list("qrqs"), "b": list("rsst"), "by": list("xxyx"), "km": WEIGHTS})
    frame.to_csv("edges.csv", index=False)
    ours = Graph.from_pandas(frame, "a", "b", "km", "by", directed=False)
    read = Graph.open("edges.csv", columns="a,b,by,km", undirected=True)
    assert ours.kinds == read.kinds == ("x", "y")
    pd.testing.assert_frame_equal(ours.sssp("t").to_pandas(), read.sssp("t").to_pandas())


def test_a_frame_of_dates():
    days = pd.date_range("2020-01-01", periods=3)
    g = Graph.from_pandas(pd.DataFrame({"source": days[:2], "target": days[1:]}))
    assert g.bfs(days[1]).depth.tolist() == [-1, 0, 1]


def test_graphml_gets_in_through_networkx(run):
    nx.write_graphml(nx.path_graph(["ann", "bob", "cy"]), "g.graphml")
    assert "from_networkx" in run("spate", "info", "g.graphml", status=2)
    Graph.from_networkx(nx.read_graphml("g.graphml")).save("g.h5")
    assert "cy\t2\tbob" in run("spate", "bfs", "g.h5", "--source", "ann", "-o", "-")


def corrupt(part, place, value):
    rows = matrix().tocsr()
    getattr(rows, part)[place] = value
    return Graph.from_scipy(rows).bfs(0)


def small():
    return Graph.from_edges(SOURCES, TARGETS, WEIGHTS)


def named():
    return Graph.from_edges(["a"], ["b"], kinds=["road"])


@pytest.mark.parametrize(
    ("cause", "call"),
    [
        ("-1", lambda: Graph.from_edges([0, -1], [1, 1])),
        ("is 6", lambda: Graph.from_edges([0], [6], n=6)),
        (str(2**63), lambda: Graph.from_edges(np.array([2**63], "u8"), [0], n=2)),
        (str(2**32), lambda: Graph.from_edges([2**32], [0])),
        ("64 bits", lambda: Graph.from_edges([2**70], [0])),
        ("integer", lambda: Graph.from_edges([0.5], [1])),
        ("integer", lambda: Graph.from_edges([True], [False])),
        ("2 sources but 1 targets", lambda: Graph.from_edges([0, 1], [1])),
        ("weights", lambda: Graph.from_edges([0, 1], [1, 0], [1.0])),
        ("complex", lambda: Graph.from_edges([0], [1], [1j])),
        ("one dimension", lambda: Graph.from_edges(np.eye(2), np.eye(2))),
        ("sources[1] is 'a'", lambda: Graph.from_edges([1, "a"], ["a", "b"])),
        ("weights[1] is None", lambda: Graph.from_edges([0, 1], [1, 0], [1, None])),
        ("kinds[1] is", lambda: Graph.from_edges([0, 1], [1, 0], kinds=pd.Series(["x", None]))),
        ("no DataFrame", lambda: Graph.from_pandas({"source": [0], "target": [1]})),
        ("no graph of NetworkX", lambda: Graph.from_networkx(matrix())),
        ("attribute 'km'", lambda: Graph.from_networkx(nx.path_graph(2), weight="km")),
        ("1 and '1'", lambda: Graph.from_networkx(nx.Graph([(1, "1")]))),
        ("vertex (0, 1)", lambda: Graph.from_edges([], [], ids=[0, 1, (0, 0)]).bfs((0, 1))),
        ("mask", lambda: Graph.from_edges([], [], ids=[1, 0]).bfs(np.array([True, False]))),
        ("masks[0] is -1", lambda: Graph.from_edges([0], [1], masks=[-1])),
        ("masks[0] is 'x'", lambda: Graph.from_edges([0], [1], masks=["x"])),
        ("weights[1] is", lambda: Graph.from_edges([0, 1], [1, 0], pd.array([1, None]))),
        (
            "sources[1] is missing or masked",
            lambda: Graph.from_edges(np.ma.masked_equal([0, 1], 1), [1, 0]),
        ),
        ("targets[1] is None", lambda: Graph.from_edges(["a", "b"], ["b", None])),
        ("cannot be 'a\\x00b'", lambda: Graph.from_edges(["a\0b"], ["c"])),
        ("no vertex 'c'", lambda: Graph.from_edges(["a"], ["c"], ids=["a", "b"])),
        ("both 'a'", lambda: Graph.from_edges([0], [1], ids="aba")),
        ("both 7", lambda: Graph.from_edges([0], [1], ids=[7, 7.0])),
        ("ids[1] is nan", lambda: Graph.from_edges([0], [1], ids=np.array([7, np.nan]))),
        (str(2**70), lambda: Graph.from_edges([0], [1], ids=[7, 2**70]).save("g.h5")),
        ("directed cannot be 'no'", lambda: Graph.from_edges([0], [1], directed="no")),
        ("strong cannot be 'no'", lambda: small().components(strong="no")),
        ("edge_factor cannot be 0", lambda: Graph.generate("kron", 4, edge_factor=0)),
        ("square", lambda: Graph.from_scipy(sp.csr_array((2, 3)))),
        ("no sparse matrix", lambda: Graph.from_scipy(np.eye(2))),
        ("2 ids for a matrix of 6", lambda: Graph.from_scipy(matrix(), ids="ab")),
        ("99", lambda: corrupt("indices", 1, 99)),
        ("99", lambda: corrupt("indptr", 2, 99)),
        ("column 'source'", lambda: Graph.from_pandas(pd.DataFrame({"a": [1]}))),
        ("row 1", lambda: Graph.from_pandas(pd.DataFrame({"source": [1, None], "target": 2}))),
        ("has no 'by'", lambda: Graph.from_networkx(nx.path_graph(2), kind="by")),
        ("absent.h5", lambda: Graph.open("absent.h5")),
        ("'0' to '1' has a negative", lambda: Graph.from_edges([0], [1], [-3]).sssp(0)),
        ("has 5, but the graph has 5", lambda: small().bfs(5)),
        ("has -1", lambda: small().bfs([0, -1])),
        ("has 1.0", lambda: small().bfs(1.0)),
        ("True", lambda: small().bfs(0, avoid=np.array([True, False]))),
        ("source", lambda: small().bfs([])),
        ("max_depth cannot be -1", lambda: small().bfs(0, max_depth=-1)),
        ("direction cannot be 'back'", lambda: small().bfs(0, direction="back")),
        ("one vertex", lambda: small().path(0, [1, 2])),
        ("weighted=True", lambda: small().path(0, 1, max_distance=2)),
        ("1 sources but 2 targets", lambda: small().paths([0], [1, 2])),
        ("pagerank", lambda: small().centrality("pagerank")),
        ("one source", lambda: small().centrality(sources=[])),
        ("zed", lambda: named().bfs("zed")),
        ("rail", lambda: named().bfs("a", allow=["rail"])),
        ("weights", lambda: named().sssp("a")),
    ],
)
def test_bad_input_names_its_cause(cause, call):
    with pytest.raises(spate.InputError, match=re.escape(cause)):
        call()


def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="max_dept"):
        small().bfs(0, max_dept=1)
