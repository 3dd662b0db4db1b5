"""Writes one random matrix in many HDF5 layouts, and cases.tsv with what each must be read as.

A case is: file, group, datasets, whether to drop zeros, and the text that tests/graph/dump.h gives.
"""

import json
from pathlib import Path

import h5py
import numpy as np
import scipy.sparse

N = 12
random = np.random.default_rng(5)
cells = np.sort(random.choice(N * N, 50, replace=False))
cells = cells[~np.isin(cells // N, [0, 5, N - 1]) & (cells % N != 5)]
A = scipy.sparse.coo_matrix((cells % 4 * 1.0, (cells // N, cells % N)), shape=(N, N))
LOWER = scipy.sparse.tril(A)
CELLS = [f"cell-é{i}" for i in range(N)]
cases = []


def dump(matrix=A, ids=range(N), mirror=False, drop=False, label=lambda value: f"={value:g}"):
    arcs = {(i, j): v for i, j, v in zip(matrix.row, matrix.col, matrix.data, strict=True)}
    if mirror:
        arcs |= {(j, i): v for (i, j), v in arcs.items()}
    words = [f"{ids[i]}>{ids[j]}{label(v)}" for (i, j), v in sorted(arcs.items()) if v or not drop]
    return " ".join([*(str(name) for name in ids if name is not None), "|", *words])


def expect(file, expected, group="", datasets="", drop=False):
    cases.append("\t".join([file, group, datasets, "drop" * drop, expected]) + "\n")


def binsparse_arrays(form, matrix):
    rows = (matrix.T if form in ("CSC", "DCSC", "COOC") else matrix).tocsr()
    arrays = {"indices_1": rows.indices, "values": rows.data}
    if form.startswith("COO"):
        return arrays | {"indices_0": rows.tocoo().row}
    if form.startswith("D"):
        used = np.flatnonzero(np.diff(rows.indptr))
        return arrays | {"indices_0": used, "pointers_to_1": np.unique(rows.indptr)}
    return arrays | {"pointers_to_1": rows.indptr}


def binsparse(name, expected, form="CSR", matrix=A, keys=(), attrs=(), **changes):
    header = {"version": "0.1", "format": form, "shape": [N, N]}
    header |= {"number_of_stored_values": matrix.nnz, "data_types": {}} | dict(keys)
    with h5py.File(name, "w") as file:
        file.attrs.update({"binsparse": json.dumps({"binsparse": header})} | dict(attrs))
        for key, array in (binsparse_arrays(form, matrix) | changes).items():
            if array is not None:
                file[key] = array
    expect(name, expected)


def changed(array, index, value):
    copy = array.astype("int64")
    copy[index] = value
    return copy


def write_binsparse():
    for form in ("CSR", "CSC", "DCSR", "DCSC", "COO", "COOR", "COOC"):
        binsparse(f"{form}.h5", dump(), form)
    for name in ("DCSC.h5", "COO.h5"):
        expect(name, dump(drop=True), drop=True)
    for form, structure in (("CSR", "symmetric_lower"), ("COOC", "skew_symmetric_lower")):
        binsparse(
            f"{structure}.h5", dump(LOWER, mirror=True), form, LOWER, {"structure": structure}
        )
    pairs = np.outer(binsparse_arrays("CSC", LOWER.T)["values"], [0.6, -0.8]).ravel()
    keys = {"structure": "hermitian_upper", "data_types": {"values": "complex[float64]"}}
    binsparse("complex.h5", dump(LOWER, mirror=True), "CSC", LOWER.T, keys, values=pairs)
    iso = {"data_types": {"values": "iso[int8]"}}
    binsparse("iso.h5", dump(label=lambda _: "=7"), keys=iso, values=np.int8([7]))
    corners = scipy.sparse.coo_matrix(([1.0, 2, 3], ([1, 1, N - 2], [0, 7, 3])), shape=(N, N))
    binsparse("corners.h5", dump(corners), matrix=corners)
    binsparse("bare.h5", dump(label=lambda _: ""), values=None)


def write_damaged():
    rows = A.tocsr()
    for place in (2, N - 1):
        falling = changed(rows.indptr, place, A.nnz + 1)
        binsparse(f"fall{place}.h5", "!offsets in pointers_to_1 fall", pointers_to_1=falling)
    binsparse("start.h5", "!not from 0", pointers_to_1=changed(rows.indptr, 0, 1))
    binsparse("end.h5", "!not from 0", indices_1=rows.indices[:-1])
    binsparse("few.h5", "!does not suit 12 vertices", pointers_to_1=rows.indptr[1:])
    for form in ("CSR", "COO"):
        for value in (N, -1, 2**32):
            bad = changed(rows.indices, -1, value)
            binsparse(f"{form}{value}.h5", "!out of range", form, indices_1=bad)
    binsparse("half.h5", "!not whole", indices_1=rows.indices + 0.5)
    binsparse("values.h5", "!not a list of", values=[1.0])
    binsparse("gone.h5", "!has no dataset indices_1", indices_1=None)
    binsparse("wide.h5", "!rectangular (12 x 13)", keys={"shape": [N, N + 1]})
    binsparse("huge.h5", "!more than the limit", keys={"shape": [2**32, 2**32]})
    binsparse("dense.h5", "!no sparse matrix", keys={"format": "DMATR"})
    binsparse("json.h5", "!is not JSON", attrs={"binsparse": "{"})
    binsparse("newer.h5", "!use a newer Spate", attrs={"spate_format": 4})
    ours = {"spate_format": 1, "symmetric": 1}
    masks = np.ones(A.nnz, "uint32")
    binsparse("lopsided.h5", "!has no reverse", attrs=ours, values=masks)
    binsparse("ids.h5", "!must ascend", attrs=ours, values=masks, vertex_ids=np.zeros(N, "int64"))
    Path("cut.h5").write_bytes(Path("CSR.h5").read_bytes()[:-100])
    expect("cut.h5", "!truncated")


def compressed(group, matrix, attrs):
    group.attrs.update(attrs)
    for key in ("indptr", "indices", "data"):
        group.create_dataset(key, data=getattr(matrix, key), compression="gzip")


def write_anndata():
    with h5py.File("new.h5ad", "w") as file:
        for name, matrix in (("obsp/r", A.tocsr()), ("obsp/c", A.tocsc()), ("X", A.tocsr()[:, :3])):
            attrs = {"encoding-type": f"{matrix.format}_matrix", "shape": matrix.shape}
            compressed(file.create_group(name), matrix, attrs)
        file["obs/barcode"] = CELLS
        file["obs"].attrs["_index"] = "barcode"
    expect("new.h5ad", "!holds 2 graphs; choose one with --group: obsp/c, obsp/r")
    expect("new.h5ad", dump(ids=CELLS), "obsp/r")
    expect("new.h5ad", dump(ids=CELLS), "/obsp/c/")
    expect("new.h5ad", "!rectangular (12 x 3)", "X")
    expect("new.h5ad", "!its graphs are: obsp/c, obsp/r", "obsp")
    with h5py.File("old.h5ad", "w") as file:
        attrs = {"h5sparse_format": "csr", "h5sparse_shape": A.shape}
        compressed(file.create_group("uns/neighbors/distances"), A.tocsr(), attrs)
        file["obs"] = np.array([(name.encode(), 1) for name in CELLS], "S12,i4")
    expect("old.h5ad", dump(ids=CELLS))


def write_categorical_index():
    categories = np.array([f"unused{i}" for i in range(5000)], "S12")
    codes = 4999 - 400 * np.arange(len(CELLS))
    categories[codes] = [name.encode() for name in CELLS]
    layouts = {
        "categorical": ("obs/cell/codes", "obs/cell/categories", codes),
        "nullable": ("obs/cell/codes", "obs/cell/categories/values", codes),
        "version-0.7": ("obs/cell", "obs/__categories/cell", codes),
        "missing": ("obs/cell/codes", "obs/cell/categories", np.append(codes[:-1], -1)),
    }
    for name, (codes_path, categories_path, values) in layouts.items():
        with h5py.File(f"{name}.h5ad", "w") as file:
            attrs = {"encoding-type": "csr_matrix", "shape": A.shape}
            compressed(file.create_group("obsp/links"), A.tocsr(), attrs)
            file[codes_path] = values.astype("i2")
            file[categories_path] = categories
            file["obs"].attrs["_index"] = "cell"
            if name == "version-0.7":
                file[codes_path].attrs["categories"] = file[categories_path].ref
        refusal = "!entry 11 of obs/cell/codes is -1"
        expect(f"{name}.h5ad", refusal if name == "missing" else dump(ids=CELLS))


def write_matlab():
    columns = A.tocsc()
    with h5py.File("v73.mat", "w", userblock_size=512) as file:
        for name in ("Problem/A", "empty"):
            file.create_group(name).attrs["MATLAB_sparse"] = np.uint64(N)
        file["Problem/A/jc"] = columns.indptr.astype("uint64")
        file["Problem/A/ir"] = columns.indices.astype("uint64")
        kind = [("real", "f8"), ("imag", "f8")]
        file["Problem/A/data"] = np.array([(0, value) for value in columns.data], kind)
        file["empty/jc"] = np.zeros(N + 1, "uint64")
    expect("v73.mat", dump(), "Problem/A")
    expect("v73.mat", dump(scipy.sparse.coo_matrix((N, N))), "empty")


def write_coordinates():
    ends = np.stack([A.row, A.col]).astype("int64") * 2**40
    ids = [i * 2**40 if i in A.row or i in A.col else None for i in range(N)]
    with h5py.File("edges.h5", "w") as file:
        file.update({"g/wide": ends, "g/tall": ends.T, "s": ends[0], "t": ends[1], "short": [1]})
        close = (np.stack([A.row, A.col]) * 3 - 4).astype("int32")
        file.update({"close": close, "close_tall": close.T})
        file["w"] = A.data
        file["type"] = A.data.astype("int32") + 100
        file.create_dataset("vast", (2**40,), "int64", chunks=(1024,))
        file.create_dataset("lzf", data=np.zeros((2, 500), "int64"), compression="lzf")
    plain = dump(ids=ids, label=lambda _: "")
    expect("edges.h5", "!--datasets SRC,DST")
    expect("edges.h5", plain, datasets="g/wide")
    expect("edges.h5", plain, "g", "tall")
    close_ids = [None if far is None else 3 * i - 4 for i, far in enumerate(ids)]
    for name in ("close", "close_tall"):
        expect("edges.h5", dump(ids=close_ids, label=lambda _: ""), datasets=name)
    expect("edges.h5", dump(ids=ids, label=lambda v: f":{100 + v:g}"), datasets="s,/t,type")
    expect("edges.h5", dump(ids=ids), datasets="s,t,,w")
    expect("edges.h5", "!not a list of", datasets="s,t,,short")
    expect("edges.h5", "!and short has 1", datasets="s,short")
    expect("edges.h5", "!save the file again with gzip", datasets="lzf")
    expect("edges.h5", "!not 2 x m", datasets="s")
    expect("edges.h5", "!more than the file could hold", datasets="vast,vast")
    with h5py.File("cells.loom", "w") as file:
        file["matrix"] = np.zeros((3, N))
        file.create_group("col_graphs/knn").update({"a": A.row, "b": A.col, "w": A.data})
    expect("cells.loom", dump())
    with h5py.File("sonata.h5", "w") as file:
        for name in "AB":
            group = file.create_group(f"edges/{name}")
            group.update({"source_node_id": [0], "target_node_id": [0], "edge_type_id": [100]})
            group["source_node_id"].attrs["node_population"] = "A"
            group["target_node_id"].attrs["node_population"] = name
        group = file.create_group("edges/C")
        group.update({"source_node_id": [2**40, 1], "target_node_id": [1, 7]})
        group["source_node_id"].attrs["node_population"] = "A"
        group["target_node_id"].attrs["node_population"] = "C"
    expect("sonata.h5", f"A:1 C:1 C:7 A:{2**40} | A:1>C:7 A:{2**40}>C:1", "edges/C")
    expect("sonata.h5", "0 | 0>0:100", "edges/A")
    expect("sonata.h5", "A:0 B:0 | A:0>B:0:100", "edges/B")


write_binsparse()
write_damaged()
write_anndata()
write_categorical_index()
write_matlab()
write_coordinates()
Path("cases.tsv").write_text("".join(cases), encoding="utf-8")
