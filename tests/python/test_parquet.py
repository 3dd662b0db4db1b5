"""A Parquet file opens as the same table does in text."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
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
        ({"Type": ["Directed", "Undirected"]}, {"columns": "from,to"}),
        ({"directed": [None], "weight": ["0.1", "7"]}, {}),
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


@pytest.mark.parametrize("index", [None, "who", ["who", "what"]])
def test_columns_of_unknown_headings_are_chosen_by_their_rows(index):
    films = [f'"film"\t{i}' for i in range(40)]
    frame = pd.DataFrame({"who": [5, 1] * 20, "what": films, "stars": [3, 4] * 20})
    (frame.set_index(index) if index else frame).to_parquet("g.parquet")
    g = Graph.open("g.parquet")
    assert (g.weight_column, g.step(1).tolist()) == ("stars", films[1::2])


def test_an_index_that_is_a_range_is_a_column():
    pd.DataFrame({"b": [7, 8]}, pd.RangeIndex(5, 0, -4, name="a")).to_parquet("g.parquet")
    assert Graph.open("g.parquet").paths([5, 1], [7, 8]).connected == 2


def test_it_is_never_replaced():
    table(False).to_parquet("g.parquet")
    with pytest.raises(spate.InputError, match="g.parquet is an input"):
        Graph.open("g.parquet").save("g.parquet")


def test_a_missing_weight_brings_a_warning():
    pd.DataFrame({"a": [2, 1], "b": [3, 2], "c": [0.5, None]}, [8, 3]).to_parquet("g.parquet")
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
        ("no heading tells", {"n": [0, 1], "a": [5, 6], "b": 7}, {}),
        ("no column is left for the target", {"a": [1], "weight": 2}, {}),
        ("is empty", {"from": [], "to": []}, {}),
    ],
)
def test_a_bad_file_names_its_cause(cause, columns, options):
    pd.DataFrame(columns).to_parquet("g.parquet")
    with pytest.raises(spate.InputError, match=re.escape(cause)):
        Graph.open("g.parquet", **options)


def test_a_damaged_file_is_refused():
    edges = pa.Table.from_pandas(table(True))
    pq.write_table(edges, "g.parquet", compression="none", write_page_checksum=True)
    sound = Path("g.parquet").read_bytes()
    for damaged in (
        sound[:-100],
        sound.replace(b"rail", b"fail", 1),
        sound.replace(b"note", b"\xffote"),
    ):
        Path("g.parquet").write_bytes(damaged)
        with pytest.raises(spate.InputError, match="cannot read g.parquet as Parquet"):
            Graph.open("g.parquet")
