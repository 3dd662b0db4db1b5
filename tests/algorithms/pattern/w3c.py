"""Runs the W3C's tests of property paths, from their archive, as lines of `spate run`.

    w3c.py ARCHIVE [LAUNCHER...] spate [OPTION...]

Answers are compared as sets, as a search gives each vertex once. Each test's triples get names of
their own, so that all lie in one graph. Spate refuses names that a graph lacks, so a term or a
relation that only the query has is added apart from the data.
"""

import csv
import re
import subprocess
import sys
import tarfile
from pathlib import Path
from xml.etree import ElementTree

TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
TERM = re.compile(r'<[^>]*>|"[^"]*"|\w*:\w+|\?\w+|\ba\b|[.,]')
RESULTS = "{http://www.w3.org/2005/sparql-results#}"


def expand(text):
    """Without its prefixes and comments."""
    declaration = re.compile(r"@?prefix\s+(\w*):\s*<([^>]*)>\s*\.?", re.IGNORECASE)
    text = re.sub(r"(?m)^\s*#.*", "", text)
    prefixes = dict(declaration.findall(text))

    def whole(term):
        prefix, colon, name = term[0].partition(":")
        return f"<{prefixes[prefix]}{name}>" if colon and prefix in prefixes else term[0]

    return TERM.sub(whole, declaration.sub("", text))


def triples(turtle):
    terms = []
    for term in TERM.findall(expand(turtle)):
        if term in ".,":
            yield terms[0], TYPE if terms[1] == "a" else terms[1], terms[2]
            terms = terms[:2] if term == "," else []
        else:
            terms.append(term)


def answers(xml):
    """The variables, and the set of their values. An ASK has no variable."""
    root = ElementTree.fromstring(xml)
    names = ["?" + variable.get("name") for variable in root.iter(RESULTS + "variable")]
    rows = {()} if root.findtext(RESULTS + "boolean") == "true" else set()
    for result in root.iter(RESULTS + "result"):
        values = {
            "?" + one.get("name"): ("<%s>" if "uri" in one[0].tag else '"%s"') % one[0].text
            for one in result
        }
        rows.add(tuple(values[name] for name in names))
    return names, rows


def cases(archive):
    with tarfile.open(archive) as tar:
        files = {Path(m.name).name: tar.extractfile(m).read().decode() for m in tar if m.isfile()}
    entry = r"(?ms)^:(\w+)\s+rdf:type.*?qt:query\s+<(.*?)>\s*;\s*qt:(\w+)\s+<(.*?)>"
    entry += r".*?mf:result\s+<(.*?)>"
    for name, query, role, data, result in re.findall(entry, files["manifest.ttl"]):
        where = re.search(r"\{\s*(\S+)\s+(.*?)\s+(\S+)\s*\}", expand(files[query]), re.DOTALL)
        if role == "data" and "VALUES" not in files[query]:
            yield name, where.groups(), list(triples(files[data])), answers(files[result])
        else:
            print(
                f"{name} does not apply: it needs {'VALUES' if role == 'data' else 'named graphs'}"
            )


def main(archive, *command):
    edges, lines, checks = [], [], []
    for name, (start, pattern, end), data, expected in cases(archive):
        terms = {term for s, _, o in data for term in (s, o)}
        terms |= {term for term in (start, end) if term[0] != "?"}
        ids = {term: f"<x:{name}-{i}>" for i, term in enumerate(sorted(terms))}
        edges += [(ids[s], p, ids[o]) for s, p, o in data]
        edges += [("<x:apart>", relation, "<x:apart>") for relation in re.findall("<.*?>", pattern)]
        is_reverse = start[0] == "?" and end[0] != "?"
        fixed = end if is_reverse else start
        searches = []
        for term in sorted(terms) if fixed[0] == "?" else [fixed]:
            searches.append((term, f"{len(lines)}.tsv"))
            lines.append(
                f"bfs --source '{ids[term]}' --pattern '{pattern}' {'--reverse' * is_reverse} "
                f"--validate --reached-only -o {len(lines)}.tsv\n"
            )
        ends = (end, start) if is_reverse else (start, end)
        checks.append((name, ends, searches, {id: term for term, id in ids.items()}, expected))
    vertices = ["<x:apart>", *(id for check in checks for id in check[3])]
    Path("vertices.txt").write_text("\n".join(vertices) + "\n")
    Path("edges.nt").write_text("".join(f"{s} {p} {o} .\n" for s, p, o in edges))
    Path("lines.txt").write_text("".join(lines))
    at = command.index("spate") + 1
    words = ["run", "edges.nt", "lines.txt", "--vertices", "vertices.txt"]
    subprocess.run([*command[:at], *words, *command[at:]], check=True, stdout=sys.stderr)
    for name, (fixed, free), searches, terms, (variables, expected) in checks:
        found = set()
        for source, path in searches:
            for row in csv.DictReader(Path(path).read_text().splitlines(), delimiter="\t"):
                if free[0] == "?" or free == terms[row["vertex"]]:
                    values = {fixed: source, free: terms[row["vertex"]]}
                    found.add(tuple(values[variable] for variable in variables))
        assert found == expected, f"{name} has {found}, not {expected}"
    print(f"{len(checks)} tests passed")


if __name__ == "__main__":
    main(*sys.argv[1:])
