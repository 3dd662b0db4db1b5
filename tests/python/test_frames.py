"""Frames in Arrow's format, and arrays of ids, against a numbering in plain Python."""

import gc
import re
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import spate
from cases import hops, least_matrix
from scipy.sparse import csgraph
from spate import Graph

INTEGERS = [pa.type_for_alias(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)]
DECIMALS = [pa.decimal32(9, 2), pa.decimal64(18, 0), pa.decimal128(38, 10)]
STRINGS = [pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.binary_view()]


def in_chunks(values, type, seed):
    """With empty chunks, offsets, and nulls that lie outside each chunk's range."""
    random = np.random.default_rng(seed)
    cuts = [0, 0, *sorted(random.integers(0, len(values) + 1, 4).tolist()), len(values)]
    chunks = []
    for start, end in zip(cuts, cuts[1:], strict=False):
        before = int(random.integers(0, 11))
        padded = [None] * before + values[start:end] + [None]
        if pa.types.is_dictionary(type):
            distinct = [None, *sorted(set(values[start:end]), reverse=True), None]
            place = {value: i for i, value in enumerate(distinct[1:-1])}
            indices = pa.array([place.get(value) for value in padded], type.index_type)
            array = pa.DictionaryArray.from_arrays(indices, pa.array(distinct, type.value_type)[1:])
        else:
            array = pa.array(padded, type)
        chunks.append(array[before : before + end - start])
    return pa.chunked_array(chunks, type)


def check(g, sources, targets, weights=None):
    ids = list(dict.fromkeys(end for ends in zip(sources, targets, strict=True) for end in ends))
    ids = ids if isinstance(ids[0], str) else sorted(ids)
    assert g.ids.tolist() == ids
    row = {id: i for i, id in enumerate(ids)}
    ends = [np.array([row[id] for id in column]) for column in (sources, targets)]
    matrix = least_matrix(len(ids), *ends, np.array(weights or [1] * len(sources), float))
    expected = csgraph.dijkstra(matrix, indices=row[sources[0]])
    if weights:
        assert np.array_equal(g.sssp(sources[0], validate=True).distance, expected)
    else:
        assert np.array_equal(g.bfs(sources[0], validate=True).depth, hops(expected))
    return ends


def ends_of(type, seed, rows=200, vertices=100):
    values = getattr(type, "value_type", type)
    random = np.random.default_rng(seed)
    if values in STRINGS:
        ids = ["", "7", "007", *("é" * (i % 9) + f"v{i}" for i in range(vertices))]
    else:
        least, most = -(2**23), 2**23
        if values in INTEGERS:
            limits = np.iinfo(values.to_pandas_dtype())
            least, most = limits.min, min(limits.max, 2**63 - 1)
        ids = [least, most, *random.integers(least, most, vertices).tolist()]
    return [[ids[i] for i in random.integers(0, len(ids), rows)] for _ in range(2)]


@pytest.mark.parametrize(
    "type",
    [
        *INTEGERS,
        *DECIMALS,
        *STRINGS,
        pa.float32(),
        pa.float64(),
        pa.dictionary(pa.int8(), pa.string()),
        pa.dictionary(pa.uint32(), pa.string_view()),
        pa.dictionary(pa.uint16(), pa.int64()),
    ],
    ids=str,
)
def test_ends_of_any_type_in_any_chunks(type):
    sources, targets = ends_of(type, 1)
    columns = in_chunks(sources, type, 2), in_chunks(targets, type, 3)
    g = Graph.from_pandas(
        pa.table({"other": range(200), "source": columns[0], "target": columns[1]})
    )
    rows = check(g, sources, targets)
    for asked in (columns[1], columns[1].to_pylist()):
        assert np.array_equal(g.rows_of(asked), rows[1])


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("type", [pa.int64(), pa.string_view()], ids=str)
def test_long_columns_on_any_threads(type, threads):
    context = spate.Context(threads=threads)
    sources, targets = ends_of(type, 4, 70_000, 30_000)
    table = pa.table({"source": in_chunks(sources, type, 5), "target": in_chunks(targets, type, 6)})
    for frame in (table, pd.DataFrame({"source": sources, "target": targets}, dtype=object)):
        g = Graph.from_pandas(frame, context=context)
        rows = check(g, sources, targets)
        assert np.array_equal(g.rows_of(frame["target"]), rows[1])
    targets[41_000] = targets[69_000] = None
    with pytest.raises(spate.InputError, match="column 'target' has no value in row 41000$"):
        Graph.from_pandas(table.set_column(1, "target", pa.array(targets, type)), context=context)


def libraries(table):
    yield table
    yield table.to_batches()[0]
    yield table.to_reader(max_chunksize=7)
    yield pa.chunked_array(
        [pa.concat_tables([table, table]).combine_chunks().to_struct_array().chunk(0)[len(table) :]]
    )
    yield pl.from_arrow(table)
    yield pl.from_arrow(table).with_columns(pl.col(pl.String).cast(pl.Categorical))
    yield duckdb.from_arrow(table)
    yield table.to_pandas()
    yield table.to_pandas(types_mapper=pd.ArrowDtype)
    yield table.to_pandas().convert_dtypes()
    yield table.to_pandas().astype("category")
    yield table.to_pandas(types_mapper=pd.ArrowDtype).set_index(["b", "a"])


@pytest.mark.parametrize("type", [pa.int64(), pa.string()], ids=str)
def test_the_frames_of_every_library(type):
    sources, targets = ends_of(type, 7)
    weights = (np.random.default_rng(8).integers(1, 99, 200) / 10).tolist()
    kinds = ["a rather long way", "rail"] * 100
    table = pa.table({"a": sources, "b": targets, "km": weights, "by": kinds})
    for frame in libraries(table):
        g = Graph.from_pandas(frame, "a", "b", "km", "by")
        del frame
        gc.collect()
        rows = check(g, sources, targets, weights)
        assert (g.kinds, g.weight_column) == (tuple(kinds[:2]), "km")
        assert set(g.rows_of(g.step(sources, allow="rail"))) == set(rows[1][1::2])
    listed = sorted({*sources, *targets}, reverse=True) + ["alone" if type == pa.string() else 5]
    for frame in libraries(table):
        g = Graph.from_pandas(frame, "a", "b", ids=listed)
        assert g.ids.tolist() == listed
        assert set(g.step(sources[:9])) == {
            b for a, b in zip(sources, targets, strict=True) if a in sources[:9]
        }


@pytest.mark.parametrize(
    "weights",
    [
        pa.array([Decimal("0.10"), Decimal("1234567.89")], DECIMALS[0]),
        pa.array([Decimal("0.1"), Decimal("9007199254740993.0000000001")], DECIMALS[2]),
        pa.array([0.1, np.inf], pa.float32()),
        pa.array([3, 2**60], pa.uint64()),
        pa.array([True, False]),
        pa.array([" 0.1", "25e-2"]).dictionary_encode(),
    ],
)
def test_weights_of_any_type(weights):
    g = Graph.from_pandas(pa.table({"source": [0, 0], "target": [1, 2], "w": weights}), weight="w")
    assert g.sssp(0).distance[1:].tolist() == [float(one) for one in weights.to_pylist()]


def test_no_weight_is_rounded_in_silence():
    with pytest.warns(spate.SpateWarning, match="not hold 1 of the weights in column 'w'"):
        Graph.from_pandas(pl.DataFrame({"source": 0, "target": 1, "w": [2**53 + 1, 4]}), weight="w")


@pytest.mark.parametrize("kinds", [[7, -1], [True, False], [0.1, 2.0]])
def test_any_value_names_a_kind(kinds):
    g = Graph.from_pandas(pl.DataFrame({"source": 0, "target": [1, 2], "by": kinds}), kind="by")
    assert [g.step(0, allow=[kind]).tolist() for kind in kinds] == [[1], [2]]


def test_one_column_in_two_roles_and_numbers_beside_names():
    g = Graph.from_pandas(
        pl.DataFrame({"user": [7, 8], "film": ["up", "7"]}), "user", "film", "user"
    )
    assert g.ids.tolist() == ["7", "up", "8"]
    assert g.sssp(8).distance.tolist() == [8, 15, 0]


def test_whole_floats_are_integers():
    frame = pd.DataFrame({"source": [2.0, 0.0], "target": [0, 1]})
    g = Graph.from_pandas(frame)
    assert (g.ids.dtype, g.bfs(frame.source[0]).depth.tolist()) == (np.int64, [1, 2, 0])
    assert Graph.from_pandas(frame / 2).ids.tolist() == [1, 0, 0.5]


def test_frames_without_rows():
    for frame in (
        pl.DataFrame({"source": [], "target": []}),
        duckdb.sql("select 1 source, 2 target limit 0"),
    ):
        assert Graph.from_pandas(frame).n == 0
        assert Graph.from_pandas(frame, ids="ab").components().count == 2


def test_known_headings_name_the_ends():
    columns = {"km": [5], "to": ["b"], "from": ["a"]}
    for frame in (pl.DataFrame(columns), pd.DataFrame(columns).set_index("to")):
        g = Graph.from_pandas(frame)
        assert (g.bfs("a").reached, g.weighted) == (2, False)
    assert Graph.from_pandas(pd.DataFrame([[9, 7, 8]]), weight=0).sssp(7).max_distance == 9
    assert Graph.from_pandas(pd.DataFrame({"a": [7], "b": 8}).set_index("a")).step(7) == [8]
    with pytest.raises(spate.InputError, match="needs one column 'source'"):
        Graph.from_pandas(pd.DataFrame([[9, 7, 8]]))


def failing_reader():
    def batches():
        yield pa.record_batch({"source": [1], "target": [2]})
        raise OSError("the disk is gone")

    return pa.RecordBatchReader.from_batches(next(batches()).schema, batches())


def two(target, **more):
    return pa.table({"source": [1, 2], "target": target, **more})


@pytest.mark.parametrize(
    ("cause", "frame", "options"),
    [
        ("column 'target' has no value in row 1", two([1, None]), {}),
        ("column 'target' has no value in row 1", two([1, np.nan]), {}),
        ("column 'target' has no value in row 0", two([None, None]), {}),
        ("no value in row 1", two(pa.DictionaryArray.from_arrays([0, 1], ["a", None])), {}),
        ("outside its buffers", two(pa.DictionaryArray.from_arrays([0, 1], ["a"], safe=False)), {}),
        ("has 0.5 in row 1, which is no whole number", two([1, 0.5]), {}),
        ("has 0.5 in row 0, which is no whole number", two([Decimal("0.5")] * 2), {}),
        ("has True in row 0", two([True, False]), {}),
        ("cannot tell ids apart", two(pa.array([1, 2.0**24], pa.float32())), {}),
        (f"{2**63} in row 1, which is out of range", two(pa.array([1, 2**63], pa.uint64())), {}),
        ("cannot tell ids apart", pa.table({"source": ["a"], "target": [2.0**53]}), {}),
        ("cannot be 'a\\x00b'", two(["c", "a\0b"]), {}),
        ("type 'tdD'; cast it", two(pa.array([1, 2], pa.date32())), {}),
        ("holds lists", two([1, 2], by=[["a"], ["b"]]), {"kind": "by"}),
        ("column 'by' has no value in row 1", two([1, 2], by=["a", None]), {"kind": "by"}),
        ("column 'w' has no value in row 1", two([1, 2], w=[1, None]), {"weight": "w"}),
        ("'5 km' in row 1, where a number", two([1, 2], w=["1", "5 km"]), {"weight": "w"}),
        ("too large for a double", two([1, 2], w=["1", "1e999"]), {"weight": "w"}),
        ("one column 'km', and has ['source', 'target']", two([1, 2]), {"weight": "km"}),
        ("no vertex '3'", two([2, 3]), {"ids": [2, 1]}),
        ("whole row", pa.chunked_array([[{"source": 1, "target": 2}, None]]), {}),
        ("no frame", pl.Series([1, 2]), {}),
        ("the disk is gone", failing_reader(), {}),
    ],
)
def test_a_bad_frame_names_its_cause(cause, frame, options):
    with pytest.raises(spate.InputError, match=re.escape(cause)):
        Graph.from_pandas(frame, **options)


@pytest.mark.parametrize(
    "ids",
    [
        [5, 2**40, -3, 9],
        [-3, 5, 9, 2**40],
        [3, 4, 5, 6],
        [3, 4, 9, 18],
        [9, 7, -2, 1],
        ["b", "", "Zoë", "a long name, this"],
    ],
)
def test_ids_are_found_in_any_array(ids):
    given = Graph.from_edges([0], [1], ids=ids)
    given.save("g.h5")
    asked = [ids[i] for i in (3, 0, 0, 2, 1)]
    forms = [list, tuple, iter, np.array, pd.Series, pd.Index, pd.Categorical, pd.array, pa.array]
    for g in (given, Graph.open("g.h5")):
        for form in (
            *forms,
            pl.Series,
            pd.arrays.SparseArray,
            lambda ids: np.array(ids * 2, object)[:5][::-1][::-1],
        ):
            assert g.rows_of(form(asked)).tolist() == [3, 0, 0, 2, 1]
        assert g.rows_of([]).tolist() == []
        with pytest.raises(spate.InputError, match="no vertex '8'"):
            g.rows_of(np.array([8]))
        with pytest.raises(spate.InputError, match="no value in row 1"):
            g.rows_of(pa.array([ids[0], None]))


@pytest.mark.parametrize("in_arrow", [False, True])
@pytest.mark.parametrize("ids", [None, ["a", "Zoë", "", "d"]])
def test_a_table_has_the_strings_of_pandas(in_arrow, ids):
    with pd.option_context("future.infer_string", in_arrow):
        expected = pd.DataFrame(
            {"vertex": ["a", "Zoë", "", "d"], "parent": [None, "Zoë", "Zoë", ""]}
        )
        g = Graph.from_edges(["a", "Zoë", ""], ["Zoë", "", "d"], ids=ids)
        result = g.bfs("Zoë")
        for _ in range(2):
            table = result.to_pandas()
            pd.testing.assert_frame_equal(table.drop(columns="depth"), expected)
            table.loc[0] = ["z", 9, "z"]
            assert (result.ids[0], result.depth[0]) == ("a", -1)
            g.close()


def test_a_table_takes_names_that_are_no_utf8():
    with pd.option_context("future.infer_string", True):
        table = Graph.from_edges([b"a"], [b"Zo\xeb"]).bfs(b"Zo\xeb").to_pandas()
    assert table.fillna("").to_numpy().tolist() == [["a", -1, ""], ["Zo\udceb", 0, "Zo\udceb"]]


def test_pandas_needs_no_pyarrow(run):
    Path("pyarrow.py").write_text("raise ImportError")
    script = """if True:
        import pandas as pd, spate
        frame = pd.DataFrame({"source": ["b", "é"], "target": ["é", "a"], "km": [1, 2]})
        for one in (frame, frame.astype("category"), frame.convert_dtypes().set_index("source")):
            print(*spate.Graph.from_pandas(one, weight="km").sssp("b").to_pandas().iloc[2])
        spate.Graph.open("g.parquet")
    """
    two([2, 3]).to_pandas().to_parquet("g.parquet")
    output = run("python", "-c", script, status=1)
    assert output.startswith("a 3.0 é\n" * 3)
    assert "InputError: g.parquet is Parquet, which Spate reads through pyarrow" in output
