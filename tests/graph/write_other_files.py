"""Writes outer.h5, whose datasets all hold 1>2, 2>3 and 3>4, with their values in other files."""

import os
from pathlib import Path

import h5py
import numpy

ENDS = numpy.array([[1, 2, 3], [2, 3, 4]])


def add_virtual(file, name, path, dataset, in_parts=False):
    layout = h5py.VirtualLayout(ENDS.shape, ENDS.dtype)
    source = h5py.VirtualSource(path, dataset, ENDS.shape)
    if in_parts:
        layout[0], layout[1] = source[0], source[1]
    else:
        layout[...] = source
    file.create_virtual_dataset(name, layout)


Path("data").mkdir(exist_ok=True)
with h5py.File("data/inner.h5", "w") as inner:
    inner.update(e=ENDS, short=ENDS[:1])
with h5py.File("data/middle.h5", "w") as middle:
    middle["link"] = h5py.ExternalLink("inner.h5", "e")
    add_virtual(middle, "virtual", "inner.h5", "e")
with h5py.File("data/outer.h5", "w") as outer:
    outer.update(plain=ENDS, link=h5py.ExternalLink("inner.h5", "e"))
    outer["chain"] = h5py.ExternalLink("middle.h5", "link")
    outer["broken"] = h5py.ExternalLink("lost.h5", "e")
    add_virtual(outer, "circle", ".", "circle")
    add_virtual(outer, "own", ".", "plain")
    add_virtual(outer, "virtual", "inner.h5", "e", in_parts=True)
    add_virtual(outer, "moved", "/no/such/folder/inner.h5", "e")
    add_virtual(outer, "nested", "middle.h5", "virtual")
    add_virtual(outer, "no_file", "lost.h5", "e")
    add_virtual(outer, "no_dataset", "inner.h5", "gone")
    add_virtual(outer, "short", "inner.h5", "short")
    add_virtual(outer, "short_part", "inner.h5", "short", in_parts=True)
    half = h5py.VirtualLayout(ENDS.shape, ENDS.dtype)
    half[0] = h5py.VirtualSource("inner.h5", "e", ENDS.shape)[0]
    outer.create_virtual_dataset("gap", half)
    for name in "raw", "short_raw":
        Path("data", name).write_bytes(b"")
        outer.create_dataset(name, data=ENDS, external=f"data/{name}")
os.truncate("data/short_raw", 40)
