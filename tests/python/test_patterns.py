"""Patterns, and results with only the reached rows."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest
import spate

ROOT = Path(__file__).parents[2]
FACTS = [
    ("rome", "type", "capital"),
    ("bonn", "type", "city"),
    ("capital", "subclass", "city"),
    ("city", "subclass", "place"),
    ("rome", "in", "italy"),
]


def facts(**options):
    sources, kinds, targets = zip(*FACTS, strict=True)
    return spate.Graph.from_edges(sources, targets, kinds=kinds, **options)


def depths(found):
    return dict(zip(found.ids, found.depth.tolist(), strict=True))


def test_a_source_matches_only_by_a_walk():
    g = facts()
    found = g.bfs("rome", pattern="type/subclass+", validate=True)
    assert found.reached == 2
    table = found.to_pandas().set_index("vertex")
    assert table.depth[table.depth >= 0].to_dict() == {"city": 2, "place": 3}
    assert table.parent.dropna().to_dict() == {"city": "capital", "place": "city"}


def test_each_paths_and_pairs():
    g = facts()
    assert g.bfs_each(["rome", "bonn", "italy"], pattern="type/subclass*").reached.tolist() == [
        3,
        2,
        0,
    ]
    walk = g.path("rome", "rome", pattern="in/^in", validate=True)
    assert walk.ids.tolist() == ["rome", "italy", "rome"]
    assert walk.direction.tolist() == [0, 1, -1]
    routes = g.paths(["rome", "rome"], ["bonn", "italy"], pattern="type/subclass*/^type")
    assert routes.length.tolist() == [3, -1]


@pytest.mark.parametrize("directed", [True, False])
def test_reverse_turns_the_pattern_round(directed):
    found = facts(directed=directed).bfs(
        "city", pattern="type/subclass", direction="reverse", reached_only=True, validate=True
    )
    assert depths(found) == {"rome": 2}


def test_what_does_not_apply_is_refused():
    g = facts()
    with pytest.raises(spate.InputError, match=r"character 6.*subclass"):
        g.bfs("rome", pattern="type/subclas")
    with pytest.raises(spate.InputError, match="pattern cannot be 3"):
        g.bfs("rome", pattern=3)
    for call in (
        lambda **pattern: g.bfs("rome", nearest=True, **pattern),
        lambda **pattern: g.step("rome", **pattern),
        lambda **pattern: g.matrix("rome", **pattern),
        lambda **pattern: g.paths("rome", "city", steps=True, **pattern),
        g.components,
        g.centrality,
        g.diameter,
    ):
        with pytest.raises(spate.InputError, match="pattern"):
            call(pattern="type")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"max_depth": 1},
        {"nearest": True},
        {"pattern": "kind0", "reproducible": True},
        {"pattern": "kind0/kind1"},
        {"pattern": "kind0/(kind1|^kind2)*", "reproducible": True},
    ],
)
def test_reached_only_has_the_rows_that_were_reached(options):
    g = spate.Graph.generate("uniform", 16, edge_factor=4, kinds=3, one_way=True)
    sources = list(range(0, 900, 100))
    few = g.bfs(sources, reached_only=True, **options)
    whole = g.bfs(sources, **options)
    rows = np.flatnonzero(whole.depth >= 0)
    assert len(few) == few.reached == len(rows) > 0
    assert few.columns == ["vertex", *whole.columns]
    assert (few.ids == rows).all()
    if options.keys() <= {"pattern", "max_depth"}:
        assert (g.reached(sources, **options) == rows).all()
    assert (few.depth == whole.depth[rows]).all()
    assert (few.parent >= 0).all()
    if "reproducible" in options or "nearest" in options:
        assert all(
            (getattr(few, name) == getattr(whole, name)[rows]).all() for name in whole.columns
        )


def test_reached_rows_outlive_their_graph():
    with facts() as g:
        found = g.bfs("rome", pattern="type/subclass", reached_only=True)
        none = g.bfs("italy", pattern="type", reached_only=True)
    assert depths(none) == {}
    for copy in (found, pickle.loads(pickle.dumps(found))):
        assert copy.to_pandas().values.tolist() == [["city", 2, "capital"]]


def test_the_manual(run):
    page = (ROOT / "docs/patterns.md").read_text()
    facts, code = (
        re.search(f"```{name}\n(.*?)```", page, re.DOTALL)[1] for name in ("tsv", "python")
    )
    Path("facts.tsv").write_text(facts)
    assert run("python", "-c", code).splitlines() == re.findall(r"# (.*)", code)


def test_the_benchmark(run):
    shown = run("python", ROOT / "python/bench/patterns.py", 2000, "--queries", 1, "--peers")
    assert "a*/b*" in shown
