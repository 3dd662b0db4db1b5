"""Parquet files, which pyarrow decodes for the library."""

import os
import zlib
from itertools import accumulate
from json import JSONDecodeError
from pathlib import Path
from typing import Any

import numpy as np

from spate import _native
from spate.columns import Column, as_lines
from spate.context import Context
from spate.errors import InputError, OutOfMemoryError

_HEAD_ROWS = 1000


def is_parquet(path: bytes) -> bool:
    """The library says what is wrong with a path that cannot be read."""
    file = Path(os.fsdecode(path))
    if not os.access(file, os.R_OK) or not file.is_file():
        return False
    with file.open("rb") as opened:
        return opened.read(5) == b"PAR1\x15" or file.suffix == ".parquet"


def _open(source: Any, metadata: Any = None) -> Any:
    import pyarrow.parquet as pq

    return pq.ParquetFile(
        source,
        metadata=metadata,
        buffer_size=1 << 20,
        pre_buffer=False,
        page_checksum_verification=True,
    )


def _columns_of(schema: Any, rows: int) -> list[tuple[str, range | None]]:
    """In the order of pandas' text, with the index first, unless that only labels the rows.

    In Parquet it comes last. Of a range there are only the bounds, which other programs keep even
    if they take rows out.
    """
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    columns: list[tuple[str, range | None]] = []
    for level in index:
        if isinstance(level, dict):
            bounds = range(level["start"], level["stop"], level["step"])
            if level["name"] is not None and len(bounds) == rows:
                columns.append((str(level["name"]), bounds))
        elif level in schema.names and index != ["__index_level_0__"]:
            columns.append((level, None))
    return columns + [(name, None) for name in schema.names if name not in index]


def _as_texts(values: Any) -> list[str | None]:
    import pyarrow as pa

    try:
        return list(values.cast(pa.string()).to_pylist())
    except pa.ArrowException:  # such as lists, or a geometry's bytes
        return ["..."] * len(values)


def _head_of(file: Any, columns: list[tuple[str, range | None]]) -> bytes:
    batch = next(file.iter_batches(_HEAD_ROWS), None)
    texts = [
        _as_texts(batch[batch.schema.names.index(name)]) if bounds is None else map(str, bounds)
        for name, bounds in columns
        if batch is not None
    ]
    return as_lines([[name for name, _ in columns], *zip(*texts, strict=False)])


def _read_share(context: Context, source: Any, metadata: Any, headings: list[str]) -> list[Any]:
    """This rank's even share of the rows, in batches. Threads decode a row group each."""
    from concurrent.futures import ThreadPoolExecutor

    first, count = context._handle.slab(metadata.num_rows)
    sizes = [metadata.row_group(i).num_rows for i in range(metadata.num_row_groups)]
    starts = [0, *accumulate(sizes)]

    def read(group: int) -> list[Any]:
        kept, row = [], starts[group]
        file = _open(source, metadata)
        for batch in file.iter_batches(1 << 18, [group], headings, len(mine) < context.threads):
            if row + len(batch) > first:
                kept.append(batch[max(first - row, 0) : first + count - row])
            if (row := row + len(batch)) >= first + count:
                break
        return kept

    mine = [
        i for i in range(len(sizes)) if max(starts[i], first) < min(starts[i + 1], first + count)
    ]
    with ThreadPoolExecutor(context.threads) as threads:
        return [batch for batches in threads.map(read, mine) for batch in batches]


def _read(context: Context, path: bytes, options: dict[str, Any]) -> tuple[bytes, list[Any]]:
    """The table's head, and this rank's share of the columns that the library chooses by it."""
    import pyarrow as pa

    name = os.fsdecode(path)
    with pa.OSFile(path) as source:
        file = _open(source)
        schema, rows = file.schema_arrow, file.metadata.num_rows
        columns = _columns_of(schema, rows)
        head = _head_of(file, columns)
        if len(set(context._gather((source.size(), rows, zlib.crc32(head))))) > 1:
            raise InputError(f"the ranks' copies of {name} differ")
        places = _native.find_edge_columns(context._handle, path, head, **options)
        stored = {columns[i][0] for i in places if i >= 0 and columns[i][1] is None}
        for heading in stored:
            if schema.names.count(heading) > 1:
                raise InputError(f"{name} has several columns {heading!r}")
        batches = _read_share(context, source, file.metadata, sorted(stored))

    def column(heading: str, bounds: range | None) -> Column:
        if bounds is not None:
            first, count = context._handle.slab(rows)
            numbers = bounds.start + bounds.step * np.arange(first, first + count)
            return Column.of_numbers(heading.encode(), numbers)
        chunks = pa.chunked_array([one[heading] for one in batches], schema.field(heading).type)
        return Column.of_stream(heading.encode(), chunks.__arrow_c_stream__())

    return head, [None if i < 0 else column(*columns[i]) for i in places]


def open_parquet(context: Context, path: bytes, options: dict[str, Any]) -> _native.Graph:
    name = os.fsdecode(path)
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise InputError(
            f"{name} is Parquet, which Spate reads through pyarrow; pip install pyarrow ({error})"
        ) from None
    try:
        head, chosen = _read(context, path, options)
    except (pyarrow.ArrowException, OSError, UnicodeError, JSONDecodeError, KeyError) as error:
        kind = OutOfMemoryError if isinstance(error, MemoryError) else InputError
        raise kind(f"cannot read {name} as Parquet: {error}") from None
    return _native.Graph.open_columns(context._handle, path, head, chosen, **options)
