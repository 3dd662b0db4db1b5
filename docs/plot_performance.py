#!/usr/bin/env python3
"""Draws docs/performance.png from the tables of docs/performance.md."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

PAGE = Path(__file__).with_name("performance.md")

Row = dict[str, str]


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


def draw_shards(axes: Axes, rows: list[Row]) -> None:
    shards = [row["shards"] for row in rows]
    for column, label, style in (
        ("work, ms", "slowest shard's work, measured on one card", "o-"),
        ("projected, ms", "with the all-gather, projected", "o--"),
    ):
        axes.plot(shards, [float(row[column]) for row in rows], style, label=label)
    axes.set(title="kron:26 on several GPUs: a projection", xlabel="GPUs", ylabel="ms per search")
    axes.set_ylim(bottom=0)
    axes.legend(loc="lower left")


def main() -> None:
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    draw_peers(figure.add_subplot(1, 2, 1), [row for row in read_table("graph") if row["BLEST"]])
    draw_shards(figure.add_subplot(1, 2, 2), read_table("shards"))
    figure.savefig(PAGE.with_suffix(".png"), dpi=100, metadata={"Software": None})


if __name__ == "__main__":
    main()
