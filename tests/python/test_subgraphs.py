"""Subgraphs and edge tables, against NetworkX and SciPy."""

import gc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import spate
from cases import least_matrix, random_edges


def rows_of(g):
    return sorted(g.edges().to_pandas().itertuples(index=False, name=None))


@pytest.mark.parametrize("seed", range(12))
def test_against_pandas(seed):
    n, sources, targets, weights = random_edges(seed)
    random = np.random.default_rng(seed)
    names = np.array([f"v{i}" for i in range(n)], object) if seed % 2 else 5 * np.arange(n) + 3
    kinds = np.array([f"r{i}" for i in random.integers(0, (3, 90)[seed % 3 == 1], len(sources))])
    frame = pd.DataFrame(
        {"source": names[sources], "target": names[targets], "kind": kinds, "weight": weights}
    )
    weight = "weight" if seed % 4 < 2 else None
    g = spate.Graph.from_pandas(frame, weight=weight, kind="kind", ids=names)
    for _ in range(3):  # from the input, and then from the resident graph
        kept, avoided = random.choice(names, n // 2 + 1), random.choice(names, n // 9)
        allowed = list(g.kinds[::2])
        sub = g.subgraph(kept, avoid=avoided, allow=allowed or None)
        left = set(kept) - set(avoided)
        inside = frame[frame.source.isin(left) & frame.target.isin(left) & frame.kind.isin(allowed)]
        least = inside.groupby(["source", "target", "kind"], as_index=False).min()
        assert sub.ids.tolist() == [name for name in names if name in left]
        assert rows_of(sub) == [row[: 4 if weight else 3] for row in least.itertuples(index=False)]
        g.bfs(names[0])


@pytest.mark.parametrize("seed", range(8))
def test_the_matrix_and_the_largest_component(seed):
    n, *edges = random_edges(seed)
    g = spate.Graph.from_edges(*edges, n=n)
    expected, matrix = least_matrix(n, *edges), g.to_scipy()
    for part in ("shape", "indptr", "indices", "data"):
        assert np.array_equal(getattr(matrix, part), getattr(expected, part))
    peer = nx.DiGraph(zip(*edges[:2], strict=True))
    peer.add_nodes_from(range(n))
    for sort in ("weak", "strong"):
        parts = getattr(nx, f"{sort}ly_connected_components")(peer)
        best = sorted(max(parts, key=lambda part: (len(part), -min(part))))
        core = g.subgraph(largest=sort, validate=True)
        assert core.ids.tolist() == best
        assert np.array_equal(core.to_scipy().toarray(), expected[best][:, best].toarray())


def test_results_stand_for_what_they_reached():
    g = spate.Graph.from_edges(list("abcx"), list("bcdy"), [1, 2, 3, 4])
    near = g.subgraph(g.bfs("b"))
    assert near.ids.tolist() == list("bcd")
    assert g.subgraph(g.bfs("c", reached_only=True)).ids.tolist() == list("cd")
    assert rows_of(g.subgraph(g.sssp("a", max_distance=3))) == [("a", "b", 1), ("b", "c", 2)]
    assert rows_of(g.subgraph(g.path("c", "d"))) == [("c", "d", 3)]
    assert g.subgraph(g.components(avoid="a")).n == 5
    assert g.subgraph(near.bfs("c")).ids.tolist() == list("cd")
    assert g.subgraph([]).n == len(g.subgraph([]).edges()) == 0
    assert g.subgraph([]).to_scipy().shape == (0, 0)


def test_any_objects_stay_the_ids():
    g = spate.Graph.from_networkx(nx.grid_2d_graph(3, 3))
    sub = g.subgraph([(2, 2), (1, 2), (0, 0)])
    edges = sub.edges()
    assert (edges.source_ids.tolist(), edges.target_ids.tolist()) == ([(1, 2)], [(2, 2)])
    assert sub.bfs((2, 2)).depth.tolist() == [-1, 1, 0]
    assert sub.to_scipy().toarray().tolist() == [[0, 0, 0], [0, 0, 1], [0, 1, 0]]


def test_it_outlives_its_parent_and_spares_its_input(tmp_path):
    text = "source\ttarget\tkind\na\tb\tx\nb\tc\ty\nc\td\tx\n"
    (tmp_path / "in.tsv").write_text(text)
    with spate.Graph.open("in.tsv") as g:
        sub = g.subgraph(["a", "b", "c"])
    del g
    gc.collect()
    assert sub.path("a", "c").ids.tolist() == list("abc")
    with pytest.raises(spate.InputError, match="is an input"):
        sub.save("in.tsv")
    sub.save("out.tsv")
    assert (tmp_path / "out.tsv").read_text() == text.removesuffix("c\td\tx\n")
    edges = sub.edges()
    sub.close()
    assert edges.to_pandas().values.tolist() == [list("abx"), list("bcy")]


def test_what_is_refused():
    g = spate.Graph.from_edges([0], [1])
    for call, cause in (
        (lambda: g.subgraph([0], largest="weak"), "not both"),
        (lambda: g.subgraph(largest="big"), "largest"),
        (lambda: g.subgraph([7]), "has 7"),
        (lambda: g.subgraph([0], validate=True), "needs that"),
        (lambda: g.subgraph(g.matrix([0])), "lists no vertices"),
    ):
        with pytest.raises(spate.InputError, match=cause):
            call()


def test_other_answers_choose_the_vertices():
    g = spate.Graph.from_edges(["a", "a", "b", "c", "d"], ["b", "c", "d", "d", "e"])
    assert g.subgraph(g.all_paths("a", "d")).ids.tolist() == ["a", "b", "c", "d"]
    with pytest.raises(spate.InputError, match="is a mask"):
        g.subgraph(g.bfs("b").depth >= 0)
    with pytest.raises(spate.InputError, match="is a frame"):
        g.subgraph(g.bfs("b").to_pandas())


def test_a_table_keeps_odd_names_or_warns(tmp_path):
    spate.Graph.from_edges(["a", "\ufeffb"], ["\ufeffb", "a"]).save(tmp_path / "mark.tsv")
    assert spate.Graph.open(tmp_path / "mark.tsv").ids.tolist() == ["a", "\ufeffb"]
    with pytest.warns(spate.SpateWarning, match="has a line break"):
        spate.Graph.from_edges(["a"], ["b\nc"]).save(tmp_path / "break.tsv")
