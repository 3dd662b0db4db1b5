"""Seeded graphs and genomes."""

from pathlib import Path

import numpy as np
import scipy.sparse as sp


def random_edges(seed):
    """With loops, repeats, weights of zero and isolated vertices. Sums of its weights are exact."""
    random = np.random.default_rng(seed)
    n = int(random.choice([1, 2, 9, 40, 130, 400]))
    m = int(n * random.choice([0, 0.6, 1.5, 6]))
    ends = (n * random.random((2, m)) ** random.choice([1, 3])).astype(np.int64)
    return n, ends[0], ends[1], random.integers(0, 64, m) / 8


def wide_weights(seed, count):
    """Of sorts that a float does not hold: tenths, large whole numbers, E-values, and any."""
    random = np.random.default_rng(seed)
    return [
        random.integers(0, 200, count) / 10,
        2.0**40 + random.integers(0, 9, count),
        10.0 ** random.uniform(-300, -40, count),
        np.where(random.random(count) < 0.1, np.inf, random.random(count) * 1e100),
    ][seed % 4]


def least_matrix(n, sources, targets, weights):
    """Of parallel edges, it keeps the lightest."""
    order = np.argsort(weights, kind="stable")
    _, first = np.unique((sources * n + targets)[order], return_index=True)
    kept = order[first]
    ends = sources[kept].astype(np.int32), targets[kept].astype(np.int32)
    return sp.csr_array((weights[kept], ends), (n, n))


def hops(distances):
    return np.where(np.isfinite(distances), distances, -1)


def lowest_rows(labels):
    _, first, places = np.unique(labels, return_index=True, return_inverse=True)
    return first[places]


def mutated(random, genome, ani):
    changed = random.random(len(genome)) < 1 - ani / 100
    return (genome + changed * random.integers(1, 4, len(genome))) % 4


def write_genome(path, genome):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_bytes(
        b">contig\n" + np.frombuffer(b"ACGT", np.uint8)[genome].tobytes() + b"\n"
    )


def write_families(folder="genomes"):
    """a0, a1 and a2 are about 99% alike, and so are b0 and b1. Each is shorter than the last."""
    random = np.random.default_rng(1)
    for family, size in (("a", 3), ("b", 2)):
        ancestor = random.integers(0, 4, 60000)
        for i in range(size):
            genome = mutated(random, ancestor, 99.5)[: 60000 - 100 * i]
            write_genome(f"{folder}/{family}{i}.fna", genome)
    return folder
