#!/usr/bin/env python3
"""Times patterns on one CPU thread beside pyoxigraph and ladybug, and compares every answer.

A query has one end fixed, and is timed from its text until Python holds the ids that match. The
shapes are those of Wikidata's logs, and as frequent as in WDBench.
"""

import argparse
import importlib
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import spate

# Of 534 queries. Four in five fix the object.
SHAPES = {"a*": 144, "a+": 143, "(a|b)*": 33, "a/b*": 181, "a/b": 22, "a*/b*": 11}
FIXED_OBJECTS = 0.8


class Query(NamedTuple):
    shape: str
    a: str
    b: str
    end: str
    fixes_object: bool

    def pattern(self, prefix: str = "") -> str:
        names = {"a": prefix + self.a, "b": prefix + self.b}
        return "".join(names.get(letter, letter) for letter in self.shape)

    def steps(self, prefix: str = "") -> list[str]:
        """From the fixed end on."""
        return self.pattern(prefix).split("/")[:: -1 if self.fixes_object else 1]


# Prepares a query's text, and gives the call that is timed.
Engine = Callable[[Query], Callable[[], Any]]


def generate(edges: int) -> pd.DataFrame:
    """Like Wikidata: a taxonomy, instances of its classes, places in places, and 61 relations
    drawn by Zipf's law, whose objects are skewed too."""
    random = np.random.default_rng(1)
    n, classes = edges // 5, edges // 100

    def skewed(bounds: Any) -> Any:
        return (bounds * random.random(len(bounds)) ** 3).astype(np.int64)

    subclasses = np.concatenate([np.arange(1, classes), np.arange(1, classes, 4)])
    things = np.arange(classes, n)
    places = things[::3]
    rest = edges - len(subclasses) - len(things) - len(places)
    zipf = 1 / np.arange(1, 62)
    parts = [
        (subclasses, 0, skewed(subclasses)),
        (things, 1, skewed(np.full(len(things), classes))),
        (places, 2, places[skewed(np.arange(len(places)))]),
        (
            random.integers(0, n, rest),
            3 + random.choice(61, rest, p=zipf / zipf.sum()),
            random.permutation(n)[skewed(np.full(rest, n))],
        ),
    ]
    return pd.concat(pd.DataFrame({"s": s, "r": r, "o": o}) for s, r, o in parts)


def read_triples(name: str) -> pd.DataFrame:
    """As numbers from 0. Every engine calls vertex 7 "v7", and relation 7 "r7"."""
    if name.isdigit():
        triples = generate(int(name))
    else:
        header = 0 if ".sif" in name else None
        triples = pd.read_csv(name, sep="\t", header=header, names=["s", "r", "o"], dtype=str)
    triples = triples.drop_duplicates()
    subjects, objects = pd.factorize(pd.concat([triples.s, triples.o]))[0].reshape(2, -1)
    return pd.DataFrame({"s": subjects, "r": pd.factorize(triples.r)[0], "o": objects})


def count_vertices(triples: pd.DataFrame) -> int:
    return int(max(triples.s.max(), triples.o.max())) + 1


def write_rows(path: Path, form: str, *columns: Any) -> Path:
    with path.open("w") as file:
        file.writelines(map(form.format, *(column.tolist() for column in columns)))
    return path


def draw_queries(triples: pd.DataFrame, count: int) -> Iterator[Query]:
    """Each comes from one or two edges that follow each other, so it has an answer, and popular
    ends are likelier, as in logs. People close the relations that form chains, so the last
    relation of a closure is as likely as the share of its edges that follow one of its own."""
    random = np.random.default_rng(2)
    subjects, relations, objects = (triples[column].to_numpy() for column in "sro")
    n = count_vertices(triples)
    following = np.flatnonzero(np.isin(subjects, objects))
    chained = np.flatnonzero(np.isin(relations * n + subjects, relations * n + objects))
    odds = np.cumsum(1 / np.bincount(relations)[relations[chained]])
    for shape, share in SHAPES.items():
        for _ in range(max(3, round(count * share / sum(SHAPES.values())))):
            if shape == "a/b":
                last = random.choice(following)
            else:
                last = chained[np.searchsorted(odds, random.random() * odds[-1])]
            first = (
                random.choice(np.flatnonzero(objects == subjects[last])) if "b" in shape else last
            )
            fixes_object = random.random() < FIXED_OBJECTS
            end = objects[last] if fixes_object else subjects[first]
            yield Query(
                shape, f"r{relations[first]}", f"r{relations[last]}", f"v{end}", fixes_object
            )


def load_spate(triples: pd.DataFrame, folder: Path) -> Engine:
    context = spate.Context(backend="cpu", threads=1)
    path = write_rows(folder / "triples.tsv", "v{}\tv{}\tr{}\n", triples.s, triples.o, triples.r)
    g = spate.Graph.open(path, columns="1,2,3", header=False, context=context)

    def prepare(query: Query) -> Callable[[], Any]:
        end, pattern = query.end, query.pattern()
        pattern = f"^({pattern})" if query.fixes_object else pattern
        return lambda: g.reached(end, pattern=pattern)

    return prepare


def sparql(query: Query) -> str:
    """Its planner would find the closure of a/b* in the whole graph, and then join. So the second
    step is told to follow the first."""
    first, *rest = ("^" * query.fixes_object + step for step in query.steps("x:"))
    where = f"x:{query.end} {first} ?v"
    if rest:
        where = (
            f"{{ SELECT DISTINCT ?m {{ x:{query.end} {first} ?m }} }} LATERAL {{ ?m {rest[0]} ?v }}"
        )
    return f"PREFIX x: <x:> SELECT DISTINCT ?v {{ {where} }}"


def load_oxigraph(triples: pd.DataFrame, folder: Path) -> Engine:
    """Its store in memory, which is quicker than that on disk."""
    oxigraph = importlib.import_module("pyoxigraph")
    form = "<x:v{}> <x:r{}> <x:v{}> .\n"
    store = oxigraph.Store()
    store.bulk_load(path=write_rows(folder / "triples.nt", form, triples.s, triples.r, triples.o))

    def prepare(query: Query) -> Callable[[], Any]:
        text = sparql(query)
        return lambda: [row[0] for row in store.query(text)]

    return prepare


def cypher(query: Query, most_hops: int) -> str:
    """A closure is written as shortest paths, as listing all walks would not end. Those have an
    edge at least, so a star is a union. They never return to their start; see `compare`."""
    texts = [f"MATCH (v:V {{id: '{query.end}'}})"]
    for step in query.steps():
        length = f"* SHORTEST 1..{most_hops}" if step[-1] in "*+" else ""
        edge = f"[:{step.strip('()*+')}{length}]"
        edge = f"<-{edge}-" if query.fixes_object else f"-{edge}->"
        longer = [f"{text} MATCH (v){edge}(w:V) WITH DISTINCT w AS v" for text in texts]
        texts = texts + longer if step[-1] == "*" else longer
    return " UNION ".join(f"{text} RETURN v.id" for text in texts)


def load_ladybug(triples: pd.DataFrame, folder: Path) -> Engine:
    """In memory, with a table for each relation."""
    ladybug = importlib.import_module("ladybug")
    connection = ladybug.Connection(ladybug.Database(max_num_threads=1, buffer_pool_size=4 << 30))
    most_hops = 255
    connection.execute(f"CALL var_length_extend_max_depth={most_hops}")
    connection.execute("CREATE NODE TABLE V(id STRING PRIMARY KEY)")
    rows = write_rows(folder / "rows.csv", "v{}\n", np.arange(count_vertices(triples)))
    connection.execute(f"COPY V FROM '{rows}' (header=false)")
    for relation, edges in triples.groupby("r"):
        write_rows(rows, "v{},v{}\n", edges.s, edges.o)
        connection.execute(f"CREATE REL TABLE r{relation}(FROM V TO V)")
        connection.execute(f"COPY r{relation} FROM '{rows}' (header=false)")
    connection.set_query_timeout(1000 * MOST_SECONDS)

    def prepare(query: Query) -> Callable[[], Any]:
        text = cypher(query, most_hops)
        return lambda: connection.execute(text).get_as_arrow().column(0)

    return prepare


ENGINES = {"spate": load_spate, "pyoxigraph": load_oxigraph, "ladybug": load_ladybug}
MOST_SECONDS = 5


def names_in(answer: Any) -> list[str]:
    items = answer.to_pylist() if hasattr(answer, "to_pylist") else answer
    return sorted(item if isinstance(item, str) else item.value[2:] for item in items)


def measure(call: Callable[[], Any]) -> tuple[float, list[str] | None]:
    """The least of up to five runs, in processor time. A query that fails has no answer."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.1:
        answer = None
        start = time.process_time()
        try:
            answer = call()
        except RuntimeError as error:
            if "Interrupted" not in str(error):
                raise
        times.append(time.process_time() - start)
    return min(times), None if answer is None else names_in(answer)


def report(queries: Sequence[Query], sizes: list[int], seconds: dict[str, list[float]]) -> None:
    print(
        f"{'shape':8} queries matches", *(f"{name:>21}" for name in seconds), "  (ms: median, mean)"
    )
    for shape in (*SHAPES, "all"):
        rows = [i for i, query in enumerate(queries) if shape in (query.shape, "all")]
        print(f"{shape:8} {len(rows):7} {statistics.median(sizes[i] for i in rows):7.0f}", end="")
        for times in seconds.values():
            ms = [1e3 * times[i] for i in rows]
            print(f" {statistics.median(ms):10.3f} {statistics.mean(ms):10.3f}", end="")
        print()
    ours, *theirs = seconds.values()
    if theirs:
        ratios = np.min(theirs, axis=0) / ours
        print(
            f"the better peer of each query takes {np.median(ratios):.1f} times as long in the "
            f"median, and {ratios.min():.1f} at least; twice for {np.mean(ratios >= 2):.0%}"
        )


def compare(name: str, count: int, engines: Sequence[str]) -> None:
    triples = read_triples(name)
    queries = list(draw_queries(triples, count))
    print(f"{Path(name).name}: {len(triples)} edges, {count_vertices(triples)} vertices")
    seconds: dict[str, list[float]] = {}
    answers: dict[Query, tuple[int, int]] = {}
    returning: set[Query] = set()
    for engine in engines:
        with tempfile.TemporaryDirectory() as folder:
            prepare = ENGINES[engine](triples, Path(folder))
        prepare(queries[0])()  # Spate loads the graph for its first query
        seconds[engine] = []
        for query in queries:
            taken, names = measure(prepare(query))
            seconds[engine].append(taken)
            if names is None:
                print(
                    f"{engine} was stopped after {taken:.1f} s, which counts as its time: {query}"
                )
                continue
            if engine == "spate" and query.end in names:
                returning.add(query)
            elif engine == "ladybug" and query.shape == "a+" and query in returning:
                names = sorted({*names, query.end})
            digest = len(names), hash(tuple(names))
            if answers.setdefault(query, digest) != digest:
                raise SystemExit(
                    f"{engine} has {len(names)} matches, not {answers[query][0]}: {query}"
                )
        del prepare
    report(queries, [answers[query][0] for query in queries], seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "graphs", nargs="+", help="tables of triples, or a count of edges to generate"
    )
    parser.add_argument("--queries", type=int, default=200)
    parser.add_argument("--peers", nargs="*", choices=list(ENGINES)[1:], default=list(ENGINES)[1:])
    arguments = parser.parse_args()
    for name in arguments.graphs:
        compare(name, arguments.queries, ["spate", *arguments.peers])


if __name__ == "__main__":
    main()
