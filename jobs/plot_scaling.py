#!/usr/bin/env python3
"""Draws speed-up, efficiency and the time split from the records of scaling.sh."""

import argparse
import json
import sys
from dataclasses import dataclass
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

RECORD_VERSION = 2

# A run's work is counted in the first of these that its record has.
UNITS = ("arcs", "bases", "pairs", "sketches")


@dataclass
class Run:
    title: str
    sweep: str
    command: str
    exchange: str
    ranks: int
    unit: str
    work: int
    median_ms: float
    split_ms: tuple[float, float] | None  # computing and exchanging, if they were timed apart


def parse_run(line: str) -> Run:
    record = json.loads(line)
    if record["record_version"] > RECORD_VERSION:
        raise ValueError("the record is from a newer Spate")
    if record["validated"] is not True:
        raise ValueError("the run was not validated")
    sweep = record["sweep"]
    command = record.get("command", "bench") + (" --strong" if record.get("strong") else "")
    unit = next((unit for unit in UNITS if unit in record), UNITS[0])
    if not min(record["ranks"], record[unit], record["median_ms"]) > 0:
        raise ValueError(f"ranks, {unit} and median_ms must be above 0")
    return Run(
        title=f"Spate {record['version']}, {command}: {sweep} scaling on {record['device']}",
        sweep=sweep,
        command=command,
        exchange=record["exchange"],
        ranks=record["ranks"],
        unit=unit,
        work=record[unit],
        median_ms=record["median_ms"],
        split_ms=(record["compute_ms"], record["exchange_ms"]) if "compute_ms" in record else None,
    )


def read_runs(path: Path) -> list[Run]:
    runs = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), start=1):
        try:
            runs += [parse_run(line)] if line.strip() else []
        except KeyError as key:
            raise ValueError(f"line {number} has no {key}") from None
        except (TypeError, ValueError) as error:
            raise ValueError(f"line {number}: {error}") from None
    if len({(run.sweep, run.command) for run in runs}) != 1:
        raise ValueError("expected the records of one sweep")
    return sorted(runs, key=lambda run: run.ranks)


def speed_ups(runs: list[Run]) -> list[float]:
    """Work per second against the first run's, which serves for a growing input too."""
    return [run.work / run.median_ms / (runs[0].work / runs[0].median_ms) for run in runs]


def efficiencies(runs: list[Run]) -> list[float]:
    gains = zip(runs, speed_ups(runs), strict=True)
    return [100 * gain * runs[0].ranks / run.ranks for run, gain in gains]


def draw_against_ideal(
    axes: Axes, labels: list[str], real: list[float], ideal: list[float]
) -> None:
    axes.plot(labels, ideal, "--", color="grey", label="ideal")
    axes.plot(labels, real, "o-", label="measured")


def draw_times(axes: Axes, labels: list[str], runs: list[Run]) -> None:
    splits = [run.split_ms for run in runs if run.split_ms]
    if len(splits) < len(runs):
        axes.bar(labels, [run.median_ms for run in runs], label="compute and exchange")
        return
    compute, exchange = zip(*splits, strict=True)
    axes.bar(labels, compute, label="compute")
    axes.bar(labels, exchange, bottom=compute, label="exchange")


def draw(runs: list[Run]) -> Figure:
    figure = Figure(figsize=(12, 4), layout="constrained")
    gain, efficiency, split = (figure.add_subplot(1, 3, place) for place in (1, 2, 3))
    labels = [f"{run.ranks}\n{run.exchange}" for run in runs]
    draw_against_ideal(gain, labels, speed_ups(runs), [run.ranks / runs[0].ranks for run in runs])
    draw_against_ideal(efficiency, labels, efficiencies(runs), [100.0] * len(runs))
    draw_times(split, labels, runs)

    gain.set_ylabel(f"speed-up in {runs[0].unit} per second")
    efficiency.set_ylabel("efficiency (%)")
    split.set_ylabel("time of one run (ms)")
    for axes in (gain, efficiency, split):
        axes.set_xlabel("ranks, and their exchange")
        axes.set_ylim(bottom=0)
        axes.legend()
    figure.suptitle(runs[0].title.replace("$", r"\$"))
    return figure


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", type=Path, help="such as results/strong.jsonl")
    parser.add_argument("-o", "--output", type=Path, help="default: a .png beside the records")
    arguments = parser.parse_args()
    try:
        runs = read_runs(arguments.records)
    except (OSError, ValueError) as error:
        print(f"{arguments.records}: {error}", file=sys.stderr)
        return 2

    print("ranks\tmedian_ms\tspeed_up\tefficiency")
    for run, gain, share in zip(runs, speed_ups(runs), efficiencies(runs), strict=True):
        print(f"{run.ranks}\t{run.median_ms:.3f}\t{gain:.2f}\t{share:.0f}%")
    output = arguments.output or arguments.records.with_suffix(".png")
    draw(runs).savefig(output, dpi=120)
    print(f"Wrote {output}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
