"""Measures how a rank's peak resident memory falls from 2 ranks to 8, and prints it as JSON.

usage: host_memory.py SCALE [FORM...]

The graph has 2^SCALE random edges between as many possible ids. A figure is the largest rank's peak
in MiB, less that of the same command on a graph of two edges. It works in the current folder, with
the `spate` of the PATH, and launches with $LAUNCHER (default `mpirun -np`).
"""

import gzip
import json
import os
import random
import shlex
import subprocess
import sys
from pathlib import Path

ID_FORMS = {
    "dense": str,
    "spaced": lambda v: str(8 * v),
    "far": lambda v: str(v * 0x9E3779B97F4A7C15 % 2**62),
    "named": lambda v: f"vertex{v}",
}
FORMS = ["dense", "dense.gz", "spaced", "far", "far.gz", "named"]
SEARCHED = ["dense", "far", "named"]
RANKS = (2, 8)
# Runs a rank, and adds its peak in KiB to a file.
MEASURE = """import os, sys
_, status, usage = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
with open("peaks", "a") as peaks: print(usage.ru_maxrss, file=peaks)
sys.exit(status != 0)"""


def write_edges(form, scale):
    """Gives the file's name. A few more edges lead from 0, where the searches start."""
    path = Path(f"{scale}-{form}")
    if path.exists():
        return path
    name = ID_FORMS[form.removesuffix(".gz")]
    draw = random.Random(1).getrandbits
    with gzip.open(path, "wt", 1) if path.suffix == ".gz" else path.open("w") as file:
        file.writelines(f"{name(0)} {name(draw(scale))}\n" for _ in range(1 + scale))
        file.writelines(f"{name(draw(scale))} {name(draw(scale))}\n" for _ in range(2**scale))
    return path


def peak(ranks, *arguments):
    Path("peaks").unlink(missing_ok=True)
    launcher = shlex.split(os.environ.get("LAUNCHER", "mpirun -np"))
    rank = [sys.executable, "-S", "-c", MEASURE, "spate", *arguments, "--backend", "cpu"]
    subprocess.run([*launcher, str(ranks), *rank], check=True, stdout=subprocess.DEVNULL)
    return max(map(int, Path("peaks").read_text().split())) / 1024


def peaks(form, scale, ranks):
    found = {
        "import": peak(ranks, "import", write_edges(form, scale), "--undirected", "-o", "g.h5")
    }
    source = ID_FORMS[form.removesuffix(".gz")](0)
    for output in ["h5", "tsv"] if form in SEARCHED else []:
        found[f"bfs {output}"] = peak(ranks, "bfs", "g.h5", "--source", source, "-o", f"r.{output}")
    return found


def main(scale, *forms):
    os.environ["OMP_NUM_THREADS"] = "1"
    forms = forms or FORMS
    idle_form = "named" if set(forms) & set(SEARCHED) else "named.gz"
    start_up = {ranks: peaks(idle_form, 0, ranks) for ranks in RANKS}
    figures = {}
    for form in forms:
        for ranks in RANKS:
            for command, mib in peaks(form, int(scale), ranks).items():
                beyond = round(mib - start_up[ranks][command], 1)
                figures.setdefault(f"{form} {command}", []).append(beyond)
    print(json.dumps(figures))


main(*sys.argv[1:])
