#!/usr/bin/env python3
"""Draws docs/performance.png from the tables of docs/performance.md, and fits weak scaling."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

PAGE = Path(__file__).with_name("performance.md")

Row = dict[str, str]

PROJECTIONS = ("NCCL", "peer", "to the writers")
TOTAL = "in all"  # by NCCL, and to the writers
STRONG_GRAPH = "kron:26"
WEAK_SCALE = 27  # of one GPU's share
WEAK_GPUS = (2, 4, 8, 16)
CONNECTED_GROWTH = 1.92  # of a Kronecker graph's vertices with an edge, when it doubles


def read_table(first_heading: str) -> list[Row]:
    """The first table that starts with this heading."""
    text = PAGE.read_text(encoding="utf-8")
    lines = text[text.index(f"\n| {first_heading} |") :].strip().split("\n\n")[0].splitlines()
    headings, _, *rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines)
    return [dict(zip(headings, row, strict=True)) for row in rows]


def draw_peers(axes: Axes, rows: list[Row]) -> None:
    for shift, name, colour in ((-0.2, "Spate", "tab:blue"), (0.2, "BLEST", "tab:gray")):
        places = [place + shift for place in range(len(rows))]
        bars = axes.bar(places, [float(row[name]) for row in rows], 0.4, label=name, color=colour)
        axes.bar_label(bars, [row[name] for row in rows], fontsize=8)
    axes.set_xticks(range(len(rows)), [row["graph"] for row in rows])
    axes.set(title="One H100, measured", ylabel="ms per search, median", yscale="log")
    axes.legend(loc="upper left")


def terms(column: str, scale: int, gpus: int) -> list[float]:
    size = CONNECTED_GROWTH ** (scale - WEAK_SCALE)
    own = [1, size / gpus]
    if column == "peer":
        return [*own, size]
    if column == "NCCL":
        return [*own, size, gpus]
    return [*own, size / gpus * (1 - 1 / gpus), gpus]  # the third is what crosses the link


def project_weak(rows: list[Row], column: str) -> list[float]:
    """Least squares on the relative error, over the rows with an exchange."""
    known = [row for row in rows if row[column] and row["shards"] != "1"]
    matrix = [
        np.array(terms(column, int(row["shards of"].split(":")[1]), int(row["shards"])))
        / float(row[column])
        for row in known
    ]
    weights = np.linalg.lstsq(matrix, np.ones(len(known)), rcond=None)[0]
    return [float(weights @ terms(column, weak_scale(gpus), gpus)) for gpus in WEAK_GPUS]


def weak_scale(gpus: int) -> int:
    return WEAK_SCALE + gpus.bit_length() - 1


def print_weak(rows: list[Row]) -> None:
    columns = [project_weak(rows, column) for column in PROJECTIONS]
    for gpus, nccl, peer, writers in zip(WEAK_GPUS, *columns, strict=True):
        times = (nccl, peer, writers, nccl + writers)
        print(f"| {gpus} | `kron:{weak_scale(gpus)}` |", *(f"{time:.1f} |" for time in times))


def draw_scaling(axes: Axes, title: str, rows: list[Row], count: str) -> None:
    for column in (*PROJECTIONS, TOTAL):
        known = [row for row in rows if row[column]]
        times = [float(row[column]) for row in known]
        axes.plot([row[count] for row in known], times, "o--", label=column)
    axes.set(title=title, xlabel="GPUs", ylabel="ms, projected")
    axes.set_ylim(0, 1.3 * axes.get_ylim()[1])  # with room for the legend
    axes.legend(loc="upper center", ncols=2)


def main() -> None:
    shards = read_table("shards of")
    print_weak(shards)
    figure = Figure(figsize=(14, 3.6), layout="constrained")
    peers, strong, weak = figure.subplots(1, 3, width_ratios=(3, 2, 2))
    draw_peers(peers, [row for row in read_table("graph") if row["BLEST"]])
    one_graph = [row for row in shards if row["shards of"] == STRONG_GRAPH]
    draw_scaling(strong, f"{STRONG_GRAPH}: a projection", one_graph, "shards")
    draw_scaling(weak, f"kron:{WEAK_SCALE} for each GPU: a projection", read_table("GPUs"), "GPUs")
    figure.savefig(PAGE.with_suffix(".png"), dpi=100, metadata={"Software": None})


if __name__ == "__main__":
    main()
