"""Checks a table and a report of `spate centrality` against igraph.

Usage: centrality_peer.py EDGES TABLE REPORT directed|reverse|undirected
EDGES has a pair of ids on each line. The table's rows with `reached` of 1 or more were the sources.
"""

import csv
import json
import math
import sys
from pathlib import Path

import igraph


def main(edges, table, report, direction):
    with Path(table).open() as lines:
        rows = list(csv.DictReader(lines, delimiter="\t"))
    index = {row["vertex"]: i for i, row in enumerate(rows)}
    with Path(edges).open() as lines:
        pairs = [line.split()[:2] for line in lines if not line.startswith("#")]
    step = -1 if direction == "reverse" else 1
    arcs = [[index[end] for end in pair[::step]] for pair in pairs]
    graph = igraph.Graph(len(rows), arcs, directed=direction != "undirected").simplify()
    sources = [i for i, row in enumerate(rows) if int(row["reached"]) > 0]
    counts = [0] * len(rows)
    for source, distances in zip(sources, graph.distances(sources), strict=True):
        hops = [int(distance) for distance in distances if distance < math.inf]
        for hop in hops:
            counts[hop] += 1
        others = len(hops) - 1
        expected = {
            "reached": len(hops),
            "eccentricity": max(hops),
            "closeness": others and others**2 / sum(hops) / (len(rows) - 1),
            "harmonic": sum(1 / hop for hop in hops if hop),
        }
        for name, value in expected.items():
            assert math.isclose(float(rows[source][name]), value, rel_tol=1e-9), (name, source)
    for row, score in zip(rows, graph.betweenness(sources=sources), strict=True):
        scaled = score * len(rows) / len(sources)
        assert math.isclose(float(row["betweenness"]), scaled, rel_tol=1e-9), row
    with Path(report).open() as text:
        assert json.load(text)["distance_counts"] == [count for count in counts if count]


main(*sys.argv[1:])
