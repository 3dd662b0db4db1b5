"""Checks that each TSV result holds what the HDF5 result beside it does, value for value."""

import csv
import math
import sys
from itertools import pairwise
from pathlib import Path
from typing import Any

import h5py


def column(file: Any, name: str) -> list[Any]:
    if isinstance(file[name], h5py.Dataset):
        return list(file[name][:])
    at, text = file[name]["offsets"][:], file[name]["bytes"][:].tobytes()
    return [text[start:end].decode() for start, end in pairwise(at)]


def columns_by_id(file: Any, heading: list[str]) -> dict[str, list[Any]]:
    table = {name: column(file, name) for name in heading if name in file}
    stored = [name for name in ("vertex_names", "vertex_ids") if name in file]
    if stored or (heading[0] == "vertex" and "vertex" not in file):
        rows = table.get("vertex", range(len(table[heading[1]])))
        table["vertex"] = column(file, stored[0]) if stored else list(rows)
        id_of = {-1: "", **dict(zip(rows, table["vertex"], strict=True))}
        for name in table.keys() & {"parent", "source", "component"}:
            table[name] = [id_of[index] for index in table[name]]
    if "kinds" in table:
        names = list(enumerate(file["kind_names"].asstr()))
        table["kinds"] = [",".join(n for k, n in names if m >> k & 1) for m in table["kinds"]]
    return table


def is_same(text: str, value: Any) -> bool:
    if not hasattr(value, "dtype") or value.dtype.kind != "f":
        return text == str(value)
    return text in ("", "nan") if math.isnan(value) else float(text) == float(value)


for path in map(Path, sys.argv[1:]):
    with path.open(newline="") as lines, h5py.File(path.with_suffix(".h5")) as file:
        heading, *rows = csv.reader(lines, delimiter="\t")
        assert set(file) <= {*heading, "vertex_names", "vertex_ids", "kind_names"}, path
        table = columns_by_id(file, heading)
        for name, texts in zip(heading, zip(*rows, strict=True), strict=True):
            assert len(texts) == len(table[name]), (path, name)
            assert all(map(is_same, texts, table[name])), (path, name, texts, table[name])
