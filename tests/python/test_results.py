"""How long results last, and their tables."""

import gc
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import spate


def chain(**options):
    return spate.Graph.from_edges(list("abc"), list("bcd"), [1, 2, 4], list("xxy"), **options)


@pytest.mark.parametrize("ending", ["query", "failure", "close", "del", "cycle", "context"])
def test_unread_results_outlive_what_made_them(ending):
    context = spate.Context()
    g = chain(context=context)
    first, second = g.sssp("b"), g.bfs("c")
    if ending == "query":
        g.components()
    elif ending == "failure":
        with pytest.raises(spate.InputError):
            g.bfs("a", avoid="a")
    elif ending == "close":
        g.close()
    elif ending == "context":
        context.close()
    else:
        g.itself = g if ending == "cycle" else None
        del g
        gc.collect()
    assert first.distance.tolist() == [np.inf, 0, 2, 6]
    assert second.depth.tolist() == [-1, -1, 0, 1]
    assert second.ids.tolist() == list("abcd")
    assert second.to_pandas().parent.fillna("none").tolist() == ["none", "none", "c", "c"]


def test_a_closed_graph_says_so():
    with chain() as g:
        g.bfs("a")
    for call in (lambda: g.bfs("a"), g.components, lambda: g.save("g.h5")):
        with pytest.raises(spate.InputError, match="closed"):
            call()


def test_a_dropped_graph_frees_its_memory():
    def resident_bytes():
        return int(Path("/proc/self/statm").read_text().split()[1]) * 4096

    kept = []
    for turn in range(12):
        kept.append(spate.Graph.generate("uniform", 15, edge_factor=32).bfs(0))
        if turn == 3:
            before = resident_bytes()
    assert resident_bytes() - before < 16e6  # each graph takes over 8 MB


@pytest.mark.parametrize(
    "ask",
    [
        lambda g: g.bfs(["b", "d"], nearest=True),
        lambda g: g.sssp("b", nearest=True),
        lambda g: g.components(allow="x", avoid="a"),
        lambda g: g.bfs_each(["c", "a", "c"]),
        lambda g: g.paths(["a", "d"], ["c", "a"], weighted=True),
        lambda g: g.sssp_each(["c", "a"], values={"d": 2.5}),
        lambda g: g.diameter(weighted=True),
        lambda g: g.centrality("harmonic"),
        lambda g: g.centrality(weighted=True, estimate=3),
        lambda g: g.centrality("harmonic", sample=2),
    ],
)
def test_tables_are_those_of_the_program(ask):
    g = chain()
    result = ask(g)
    g.save_result("result.tsv")
    written = pd.read_csv("result.tsv", sep="\t").rename(columns={"component": "label"})
    assert len(result) == len(result.ids) == len(written)
    for table in (result.to_pandas(), pickle.loads(pickle.dumps(ask(g))).to_pandas()):
        pd.testing.assert_frame_equal(table.mask(table.isna()), written, check_dtype=False)


def test_a_path_has_its_edges():
    g = chain()
    path = g.path("d", "b", direction="both")
    assert (path.ids.tolist(), path.weight[1:].tolist()) == (list("dcb"), [4, 2])
    assert path.kinds[1:].tolist() == [1 << g.kinds.index(kind) for kind in "yx"]
    none = g.path("d", "b")
    assert (none.length, none.distance, len(none.to_pandas())) == (-1, np.inf, 0)


def test_zero_is_a_limit():
    g = chain()
    assert g.bfs("a", max_depth=0).reached == g.bfs("a", allow=[]).reached == 1
    assert g.sssp("a", max_distance=0).reached == 1
    assert g.bfs("a", stop_at="b").reached == 2


def test_only_asked_columns_are_there():
    result = chain().bfs("a")
    assert result.columns == ["depth", "parent"]
    assert not hasattr(result, "source")
    result.depth[0] = 7
    assert result.depth[0] == 7
    with pytest.raises(ValueError, match="read-only"):
        result.ids[0] = "z"


def test_a_diameter_is_that_of_the_whole_graph():
    g = chain()
    assert g.centrality().diameter == 3
    for limit in ({"max_depth": 2}, {"max_depth": 0}, {"stop_at": "b"}, {"sample": 3}):
        assert g.centrality(**limit).diameter is None


def test_a_centrality_says_what_it_counted():
    for direction, reached in (("forward", 4), ("reverse", 1), ("both", 4)):
        found = chain().centrality(direction=direction)
        assert (found.direction, found.reached[0]) == (direction, reached)
        assert found.ignores_weights
        assert f"direction={direction!r}, ignoring weights" in repr(found)
    found = spate.Graph.from_edges([0], [1], directed=False).centrality(direction="reverse")
    assert (found.direction, found.ignores_weights) == ("both", False)


def test_only_what_was_checked_is_validated():
    g = chain()
    for validate in (False, True):
        for result in (
            g.bfs("a", validate=validate),
            g.sssp("a", validate=validate),
            g.components(validate=validate),
            g.paths(["a"], ["c"], validate=validate),
            g.centrality(["harmonic", "betweenness"], validate=validate),
            g.centrality(weighted=True, edge_scores=True, validate=validate).edges,
            g.matrix(["a", "b"], validate=validate),
            g.diameter(validate=validate),
        ):
            assert result.validated is validate


@pytest.mark.parametrize("name", ["g.tsv", "g.h5"])
def test_no_output_replaces_the_input(name):
    Path("g.tsv").write_text("a\tb\nb\tc\n")
    spate.Graph.open("g.tsv").save("g.h5")
    before = Path(name).read_bytes()
    Path(f"link-{name}").symlink_to(name)
    g = spate.Graph.open(name)
    g.bfs("a")
    for path in (name, Path(name).resolve(), f"link-{name}"):
        for save in (g.save_result, g.save) if name == "g.h5" else (g.save_result,):
            with pytest.raises(spate.InputError, match="input"):
                save(path)
    assert Path(name).read_bytes() == before


def test_an_input_that_changes_is_an_error():
    chain().save("g.h5")
    spate.Graph.from_edges(list("abc"), list("bcd"), [5, 5, 5], list("xxy")).save("other.h5")
    g = spate.Graph.open("g.h5")
    Path("g.h5").write_bytes(Path("other.h5").read_bytes())
    with pytest.raises(spate.Error, match="g.h5.*changed"):
        g.sssp("a", validate=True)


def test_a_sampled_betweenness_says_that_it_is_an_estimate():
    g = spate.Graph.from_edges([0, 1, 2], [1, 2, 3])
    assert g.centrality("betweenness", sample=2).estimated
    assert not g.centrality("betweenness").estimated
    assert not g.centrality("harmonic", sample=2).estimated
