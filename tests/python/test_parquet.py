"""A Parquet file opens as the same table does in text."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import spate
from spate import Graph


def table(names, **more):
    random = np.random.default_rng(3)
    ends = 1000 * random.integers(0, 60, (2, 300))
    ends = np.char.add("v", ends.astype(str)) if names else ends
    columns = {
        "note": "x",
        "to": ends[1],
        "from": ends[0],
        "relation": ["road", "rail", "sea"] * 100,
    }
    columns |= {name: random.choice(values, 300) for name, values in more.items()}
    return pd.DataFrame(columns, random.permutation(300))


@pytest.mark.filterwarnings("ignore:.*so all ids are read as names")
@pytest.mark.parametrize("names", [False, True])
@pytest.mark.parametrize(
    ("more", "options"),
    [
        ({}, {"undirected": True}),
        ({"length": [1, 2], "weight": [0.1, 0.7]}, {}),
        ({"km": [1.5, 2], "weight": [0.1, 0.7]}, {"weight": "km", "min_weight": 2}),
        ({"km": [0, 2]}, {"columns": "2,from,,km", "drop_zeros": True}),
        ({"km": [1, 2]}, {"weight": 5, "allow": "r*"}),
        ({}, {"kind_map": "map.txt", "vertices": "numbers.csv"}),
        ({}, {"vertices": "names.txt"}),
        ({"directed": [True, False]}, {}),
        ({"cost": [-1, 0.1, 2], "reverse_cost": [-1, 0.3, 5]}, {}),
    ],
)
def test_it_equals_its_text(names, more, options):
    frame = table(names, **more)
    frame.to_csv("g.csv", index=False)
    frame.to_parquet("g.pq", row_group_size=70)
    Path("map.txt").write_text("sea water\n* land\n")
    Path("numbers.csv").write_text("id\n7\n1000\n")
    Path("names.txt").write_text("7\nalone\nv1000\n")
    ours, text = (Graph.open(path, **options) for path in ("g.pq", "g.csv"))
    assert (ours.kinds, ours.weight_column) == (text.kinds, text.weight_column)
    assert (ours.ids.tolist(), ours.directed) == (text.ids.tolist(), text.directed)
    pairs = np.repeat(text.ids, text.n), np.tile(text.ids, text.n)
    found, expected = (
        g.paths(*pairs, weighted=text.weighted, allow=text.kinds[-2:] or None) for g in (ours, text)
    )
    assert np.array_equal(found.distance, expected.distance)
    assert expected.connected > 3 * text.n


def test_a_missing_weight_brings_a_warning():
    pd.DataFrame({"a": [1, 2], "b": [2, 3], "c": [0.5, None]}, [8, 3]).to_parquet("g.parquet")
    with pytest.warns(spate.SpateWarning, match="g.parquet: 1 weights are NaN"):
        g = Graph.open("g.parquet")
    assert (g.weight_column, g.bfs(1).reached) == ("c", 3)


def test_the_columns_of_another_table_can_be_picked():
    table(False).to_parquet("g.parquet")
    Path("nodes.csv").write_text("x,y\n5,6\n")
    for heading, id in (("x", 5), ("2", 6)):
        spate.pick_columns("nodes.csv", heading)
        assert Graph.open("g.parquet", vertices="nodes.csv").ids[1] == id
    spate.pick_columns("nodes.csv", None)


@pytest.mark.parametrize(
    ("cause", "columns", "options"),
    [
        ("g.parquet: column 'to' has no value in row 1", {"from": 1, "to": [2, None]}, {}),
        ("--columns", {"a": ["x"], "b": "y", "c": "z"}, {}),
        ("by number or heading. The columns are [1] a", {"a": [1], "b": 2, "c": 3, "d": 4}, {}),
        ("'km'", {"from": [1], "to": 2}, {"weight": "km"}),
        ("--separator does not apply", {"from": [1], "to": 2}, {"separator": ","}),
        ("row 1: the direction '7'", {"from": 1, "to": 2, "directed": [1, 7]}, {}),
        ("has undirected edges", {"from": 1, "to": 2, "Type": ["Directed", "Undirected"]}, {}),
        ("is empty", {"from": [], "to": []}, {}),
    ],
)
def test_a_bad_file_names_its_cause(cause, columns, options):
    pd.DataFrame(columns).to_parquet("g.parquet")
    with pytest.raises(spate.InputError, match=re.escape(cause)):
        Graph.open("g.parquet", **options)


def test_a_file_that_is_cut_short_is_refused():
    Path("g.parquet").write_bytes(table(True).to_parquet()[:-100])
    with pytest.raises(spate.InputError, match="cannot read g.parquet as Parquet"):
        Graph.open("g.parquet")
