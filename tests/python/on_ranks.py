"""What test_ranks.py runs under mpirun."""

import gc
import os
import signal
import sys
import threading
import warnings
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import spate
from cases import hops, least_matrix, lowest_rows, random_edges, wide_weights
from mpi4py import MPI
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csgraph

comm = MPI.COMM_WORLD
is_last = comm.rank == comm.size - 1
context = spate.Context(comm, backend=sys.argv[1], exchange=sys.argv[2], timeout=100)
SEEDS = range(8) if context.backend == "cpu" and comm.size < 7 else (0, 7)


def whole(slab):
    return np.concatenate(comm.allgather(slab))


def same_error(kind, call):
    with pytest.raises(kind) as caught:
        call()
    told = comm.allgather((caught.type, str(caught.value)))
    assert len(set(told)) == 1, told
    return str(caught.value)


def shares_in_and_slabs_out(seed):
    n, *edges = random_edges(seed)
    if seed % 3:
        edges[2] = wide_weights(seed, len(edges[2]))
    matrix = least_matrix(n, *edges)
    mine = [array[comm.rank :: comm.size] for array in edges]
    if seed % 2:
        g = spate.Graph.from_scipy(least_matrix(n, *mine), context=context)
    else:
        g = spate.Graph.from_edges(*mine, n=n, context=context)
    distances = csgraph.dijkstra(matrix)
    depths = hops(csgraph.dijkstra(matrix, unweighted=True))
    # Ranks drop and read their results apart.
    tree, weighted = g.bfs(0), g.sssp(0)
    if comm.rank % 2:
        del weighted
    else:
        assert_array_equal(weighted.distance, distances[0, g.rows])
    assert_array_equal(whole(tree.ids), np.arange(n))
    assert_array_equal(whole(tree.depth), depths[0])
    labels = csgraph.connected_components(matrix, connection="strong")[1]
    assert_array_equal(whole(g.components(strong=True).label), lowest_rows(labels))
    assert g.path(0, n - 1, weighted=True).distance == distances[0, -1]
    assert_array_equal(g.paths(range(n), [0] * n, weighted=True).distance, distances[:, 0])
    harmonic = (1 / np.where(depths > 0, depths, np.inf)).sum(axis=1)
    for shards in (None, comm.size):
        assert_allclose(whole(g.centrality("harmonic", graph_shards=shards).harmonic), harmonic)
    assert_allclose(g.centrality("harmonic", sources=[n - 1]).harmonic, harmonic[-1:])


def many_searches_match_those_of_one_rank():
    random = np.random.default_rng(3)
    edges = pd.DataFrame(random.integers(0, 24, (70, 2)) * 10 + 5, columns=["source", "target"])
    edges["km"] = random.integers(1, 4, 70)
    ends = np.array_split(np.arange(70), comm.size)[comm.rank]
    g = spate.Graph.from_pandas(edges.iloc[ends], weight="km", context=context)
    alone = spate.Graph.from_pandas(edges, weight="km")
    sources, targets = alone.ids[:6], alone.ids[-6:]
    values = random.random(alone.n)

    def tables(g, **options):
        by_weight = options | {"weighted": True}
        trips = g.paths(sources, targets, steps=True, loads=True, volumes=values[:6], **by_weight)
        scores = g.centrality(edge_scores=True, **by_weight)
        lists = [g.matrix(sources, targets[:count], **by_weight) for count in (6, 2)]
        lists += [g.sssp_each(sources, values=values, **options), g.diameter(**by_weight)]
        slabs = [trips.loads, scores, scores.edges, g.centrality(estimate=5, **options)]
        return [[one.to_pandas() for one in part] for part in ([*lists, trips.steps], slabs)]

    expected_lists, expected_slabs = tables(alone)
    for shards in {None, comm.size} if comm.size < 7 else {None}:
        lists, slabs = tables(g, graph_shards=shards)
        slabs = [pd.concat(comm.allgather(slab), ignore_index=True) for slab in slabs]
        for found, expected in zip(lists + slabs, expected_lists + expected_slabs, strict=True):
            pd.testing.assert_frame_equal(found, expected, rtol=1e-9, atol=1e-12)
    g.matrix(sources, targets, output="made.tsv")
    held = g.matrix(sources, targets)
    g.save_result("saved.tsv")
    comm.Barrier()
    assert Path("made.tsv").read_text() == Path("saved.tsv").read_text()
    assert len(pd.read_csv("made.tsv")) == held.connected
    if comm.size > 1:
        turned = pd.Series([1, 2], sources[:2] if is_last else sources[1::-1])
        assert "same" in same_error(spate.InputError, lambda: g.bfs_each(sources, values=turned))


def subgraphs_span_the_ranks():
    n, *edges = random_edges(7)
    matrix = least_matrix(n, *edges)
    ids = [(row, "v") for row in range(n)]
    mine = (array[comm.rank :: comm.size] for array in edges)
    with spate.Graph.from_edges(*mine, ids=ids, context=context) as g:
        near = g.subgraph(g.bfs(ids[0], max_depth=2))
    rows = np.flatnonzero(csgraph.dijkstra(matrix, indices=0, unweighted=True) <= 2)
    expected = matrix[rows][:, rows]
    assert whole(near.ids).tolist() == [ids[row] for row in rows]
    assert_array_equal(comm.allreduce(near.to_scipy().toarray()), expected.toarray())
    table = near.edges()
    assert whole(table.target_ids).tolist() == [ids[row] for row in rows[expected.indices]]
    assert_array_equal(whole(table.to_pandas().weight), expected.data)


def orders_and_all_paths_span_the_ranks():
    starts, ends = (list(names[comm.rank :: comm.size]) for names in ("aabcde", "bcdded"))
    g = spate.Graph.from_edges(starts, ends, context=context)
    found = g.components(strong=True, order=True, sizes=True, condense=True)
    order = dict(zip(whole(found.ids), whole(found.order), strict=True))
    assert (order["a"], order["d"], order["e"]) == (0, 3, 3)
    assert whole(found.sizes.size).tolist() == [2, 1, 1, 1]
    assert comm.allreduce(len(found.condensation.edges())) == 4
    paths = g.all_paths("a", "e")
    assert (paths.paths, comm.allreduce(len(paths.graph.edges()))) == (2, 5)


def ids_span_the_ranks():
    for name in (lambda i: f"v{i}", lambda i: 10**12 * i + 5):
        links = [(name(i), name(i + 1), "road") for i in range(3 * comm.rank, 3 * comm.rank + 3)]
        length = 3 * max(comm.size - 1, 1)
        frame = pd.DataFrame(
            [] if is_last and comm.rank else links, columns=["source", "target", "by"]
        )
        g = spate.Graph.from_pandas(frame, kind="by", context=context)
        table = pd.concat(comm.allgather(g.bfs(name(1), allow="road").to_pandas()))
        assert table.vertex.tolist() == [name(i) for i in range(length + 1)]
        assert table.parent.tolist()[2:] == [name(i) for i in range(1, length)]
        orphan = spate.Graph.from_pandas(frame, context=context).bfs(name(1))
        spate.Graph.from_edges([], [], context=context)  # which frees what all have dropped
        assert pd.concat(comm.allgather(orphan.to_pandas())).equals(table)
        path = g.path(name(0), name(length))
        g.close()
        assert path.ids.tolist() == table.vertex.tolist()


def shares_of_a_table_make_one_graph():
    random = np.random.default_rng(5)
    ends = random.integers(0, 2**40, 150)[random.integers(0, 150, (2, 400))]
    for source, target in (ends, ends.astype(str)):
        columns = {"source": source, "target": target, "km": random.random(400)}
        table = pa.table(columns | {"by": np.repeat(list("yxzw"), 100)})
        cuts = [0, *sorted(random.choice([0, 90, 91, 400], comm.size - 1)), 400]
        mine = table[cuts[comm.rank] : cuts[comm.rank + 1]]
        alone = spate.Graph.from_pandas(table, weight="km", kind="by")
        if is_last:
            pq.write_table(table, "g.parquet", row_group_size=150)
        comm.Barrier()
        options = {"weight": "km", "kind": "by", "context": context}
        for g, order in (
            (spate.Graph.from_pandas(mine, **options), slice(None)),
            (spate.Graph.from_pandas(mine, ids=alone.ids[::-1], **options), slice(None, None, -1)),
            (spate.Graph.open("g.parquet", columns="1,2,by,km", context=context), slice(None)),
        ):
            assert g.kinds == alone.kinds
            found, expected = (one.sssp(source[:20], allow=["x", "z"]) for one in (g, alone))
            assert_array_equal(whole(found.ids)[order], alone.ids)
            assert_array_equal(whole(found.distance)[order], expected.distance)
            assert_array_equal(whole(g.ids)[g.rows_of(mine["target"])], mine["target"])
    if is_last:  # which leaves some ranks no row
        pq.write_table(pa.table({"from": ["a", "b"], "to": ["b", "c"], "directed": [1, 0]}), "two")
        pq.write_table(pa.table({"from": [1, 2], "to": [2, None]}), "gap")
        Path("all.txt").write_text("z\nc\n")
    comm.Barrier()
    found = spate.Graph.open("two", vertices="all.txt", context=context).bfs("c")
    assert (whole(found.ids).tolist(), whole(found.depth).tolist()) == (
        list("zcab"),
        [-1, 0, -1, 1],
    )
    assert "row 1" in same_error(spate.InputError, lambda: spate.Graph.open("gap", context=context))
    turned = pa.table([[1], [2]], ["b", "a"] if is_last else ["a", "b"])
    if comm.size > 1:
        assert "'b' and 'a' on rank" in same_error(
            spate.InputError, lambda: spate.Graph.from_pandas(turned, context=context)
        )
    gap = pa.table({"source": [1], "target": [None if is_last else 2]})
    assert "no value" in same_error(
        spate.InputError, lambda: spate.Graph.from_pandas(gap, context=context)
    )


def one_rank_fails_all():
    def build(mine, others=([0], [1]), **options):
        return lambda: spate.Graph.from_edges(*(mine if is_last else others), **options)

    assert "-1" in same_error(spate.InputError, build(([0], [-1]), context=context))
    assert "2 sources" in same_error(spate.InputError, build(([0, 1], [1]), context=context))
    assert "complex" in same_error(spate.InputError, build(([0], [1j]), context=context))
    g = spate.Graph.generate("grid", 4, context=context)
    assert "99" in same_error(spate.InputError, lambda: g.bfs(99 if is_last else 0))
    assert "-2" in same_error(spate.InputError, lambda: g.bfs(0, max_depth=-2 if is_last else 2))
    assert "99" in same_error(spate.InputError, lambda: g.rows_of([99 if is_last else 0]))
    same_error(spate.Error, lambda: g.save("absent/g.h5"))
    if comm.size > 1:
        assert "TypeError" in same_error(spate.InputError, build((None, None), context=context))
        assert "same" in same_error(spate.InputError, lambda: g.bfs(comm.rank))
        ids = "ab" if is_last else "ba"
        assert "same ids" in same_error(
            spate.InputError, build(([0], [1]), ids=ids, context=context)
        )
    assert g.bfs(0).reached == 16


def shares_that_do_not_fit_fail_all():
    def build(mine, others):
        frame = pd.DataFrame(mine if is_last else others, columns=["source", "target"])
        return lambda: spate.Graph.from_pandas(frame, context=context)

    def with_last(**options):
        return lambda: spate.Graph.from_edges(
            [0], [1], context=context, **options if is_last else {}
        )

    for cause, call in (
        ("all names or all integers", build([(0.5, 1.5)], [])),
        ("all names or all integers", build([("a", 1)], [("a", "b")])),
        (f"but names on rank {comm.size - 1}", build([("1", "2")], [(1, 2)])),
        ("kind", with_last(kinds=["x"])),
        ("same ids", with_last(ids="ab")),
        ("NetworkX", lambda: spate.Graph.from_networkx(None, context=context)),
    ):
        assert cause in same_error(spate.InputError, call)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        skipping = partial(spate.sketch, ["genomes", __file__], skip_bad=True, context=context)
        assert "skipped" in same_error(spate.InputError, skipping)


def calls_that_differ_fail_all():
    g, other = (spate.Graph.from_edges([0], [1], [2], context=context) for _ in range(2))
    ways = ("forward", "reverse")
    assert [g.bfs(0, direction=way).reached for way in ways] == [2, 1]
    sketches = spate.sketch("genomes", context=context)
    Path(f"own{comm.rank}.txt").write_text(f"0 {1 + is_last}\n")
    Path(f"copy{comm.rank}.txt").write_text("0 1\n")
    for cause, call in (
        ("path", lambda: spate.Graph.open(f"own{comm.rank}.txt", context=context)),
        ("path", lambda: g.save_result(f"copy{comm.rank}.txt")),
        ("drop", lambda: spate.merge(sketches, drop=f"own{comm.rank}.txt")),
        ("files", lambda: spate.sketch([sketches.names[is_last]], context=context)),
        ("direction", lambda: g.bfs(0, direction=ways[is_last])),
        ("nearest", lambda: g.bfs(0, nearest=is_last)),
        ("strong", lambda: g.components(strong=is_last)),
        ("weighted", lambda: g.path(0, 1, weighted=is_last)),
        ("sources", lambda: g.bfs(iter([0] * 20 + [int(is_last)]))),
        ("call", lambda: (g.bfs if is_last else g.sssp)(0)),
        ("object", lambda: (g if is_last else other).bfs(0)),
        ("drop", lambda: spate.merge(sketches, drop=["a0" if is_last else "a1"])),
    ):
        assert f"the same {cause}:" in same_error(spate.InputError, call)
    assert g.bfs(np.array([0]) if is_last else iter([0])).reached == 2
    g.save_result(Path("depths.tsv").resolve() if is_last else "depths.tsv")
    assert spate.Graph.open(f"copy{comm.rank}.txt", context=context).bfs(0).reached == 2


def kinds_and_numbers_span_the_ranks():
    ids = [100 - 3 * i for i in range(comm.size + 1)]
    for kinds in ([comm.rank], [[comm.rank, "all"]]):
        spate.Graph.from_edges([0], [comm.rank + 1], kinds=kinds, ids=ids, context=context).save(
            "star.h5"
        )
        with spate.Graph.open("star.h5", context=context) as g:
            assert whole(g.ids).tolist() == ids
            for rank in range(comm.size):
                assert g.step(100, allow=rank).tolist() == [ids[rank + 1]]


def matches_come_in_slabs():
    g = spate.Graph.from_edges(
        [f"v{comm.rank}"], [f"v{comm.rank + 1}"], kinds=["p"], context=context
    )
    expected = [f"v{i}" for i in range(2, comm.size + 1, 2)]
    found = g.bfs("v0", pattern="(p/p)+", reached_only=True, validate=True)
    assert (
        whole(found.ids).tolist() == whole(g.reached("v0", pattern="(p/p)+")).tolist() == expected
    )
    assert whole(found.depth).tolist() == list(range(2, comm.size + 1, 2))


def only_a_shared_exception_closes():
    with (
        suppress(KeyError),
        spate.Context(comm, backend=context.backend, exchange=sys.argv[2], timeout=100) as own,
        spate.Graph.generate("grid", 4, context=own) as g,
    ):
        raise KeyError  # of which Spate cannot tell that the peers have it too
    assert g.bfs(0).reached == 16
    with suppress(spate.InputError), own, g:
        g.bfs(99 if is_last else 0)
    assert "closed" in same_error(spate.InputError, lambda: g.bfs(0))


def ctrl_c_on_one_rank_ends_all():
    g = spate.Graph.generate("grid", 18, context=context)
    g.bfs_each([0], max_depth=1)
    if is_last:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    same_error(KeyboardInterrupt, lambda: g.centrality("betweenness"))
    assert g.bfs_each([0], max_depth=1).reached.tolist() == [3]


def garbage_goes_once_all_have_dropped_it():
    def held():
        spate.Graph.from_edges([], [], n=1, context=context).close()
        return len(context._releases)

    spate.Graph.generate("grid", 4, context=context).save("grid.h5")
    graphs = [spate.Graph.open("grid.h5", context=context)]
    gc.collect()  # what earlier exceptions hold
    before = held()
    if not is_last:
        graphs.clear()
    assert held() == before
    graphs.clear()
    assert held() == before - 1


def parts_of_the_world_work_apart():
    part = comm.Split(comm.rank % 2)
    g = spate.Graph.from_edges([part.rank], [part.rank + 1], comm=part)
    assert g.bfs(0).reached == part.size + 1
    assert spate.Graph.generate("grid", 2, comm=part).context is g.context
    assert spate.Graph.from_edges([0], [comm.rank]).n == comm.rank + 1


def genomes_are_shared():
    sketches = spate.sketch("genomes", context=context)
    pairs = sketches.compare(min_ani=90)
    assert len(whole(pairs.ani)) == pairs.kept == 4
    assert whole(pairs.to_graph().components().label).tolist() == [0, 0, 0, 3, 3]
    held = len(context._releases)
    for _ in range(3):
        assert sketches.dereplicate(95).representative.tolist() == [0, 0, 0, 3, 3]
        assert sketches.compare(min_ani=90).kept == 4
    assert len(context._releases) <= held + 1


for seed in SEEDS:
    shares_in_and_slabs_out(seed)
many_searches_match_those_of_one_rank()
subgraphs_span_the_ranks()
orders_and_all_paths_span_the_ranks()
ids_span_the_ranks()
shares_of_a_table_make_one_graph()
one_rank_fails_all()
if comm.size > 1:
    shares_that_do_not_fit_fail_all()
    calls_that_differ_fail_all()
    only_a_shared_exception_closes()
kinds_and_numbers_span_the_ranks()
matches_come_in_slabs()
ctrl_c_on_one_rank_ends_all()
garbage_goes_once_all_have_dropped_it()
parts_of_the_world_work_apart()
genomes_are_shared()
context.close()
print("passed", flush=True)
