"""Parquet files, which pyarrow decodes for the library."""

import os
import re
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from spate import _native
from spate.columns import Column
from spate.context import Context
from spate.errors import InputError, OutOfMemoryError


def is_parquet(path: bytes) -> bool:
    """The library says what is wrong with a path that cannot be read."""
    file = Path(os.fsdecode(path))
    if not os.access(file, os.R_OK) or not file.is_file():
        return False
    with file.open("rb") as opened:
        return opened.read(5) == b"PAR1\x15" or file.suffix == ".parquet"


def _read_share(context: Context, source: Any, metadata: Any, headings: list[str]) -> list[Any]:
    """This rank's even share of the rows, in batches. Threads decode a row group each."""
    from concurrent.futures import ThreadPoolExecutor

    import pyarrow.parquet as pq

    first, count = context._handle.slab(metadata.num_rows)
    sizes = [metadata.row_group(i).num_rows for i in range(metadata.num_row_groups)]
    starts = [0, *accumulate(sizes)]

    def read(group: int) -> list[Any]:
        kept, row = [], starts[group]
        file = pq.ParquetFile(source, metadata=metadata, buffer_size=1 << 20)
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


def _read(context: Context, path: bytes, options: dict[str, Any]) -> dict[str, Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with pa.OSFile(path) as source:
        file = pq.ParquetFile(source)
        # pandas saves an index without a name under such a heading, after all columns.
        fields = [one for one in file.schema_arrow if not re.match(r"__index_level_\d", one.name)]
        if len(set(context._gather((source.size(), file.metadata.num_rows, str(fields))))) > 1:
            raise InputError(f"the ranks' copies of {os.fsdecode(path)} differ")
        types = [getattr(one.type, "value_type", one.type) for one in fields]
        tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
        table: dict[str, Any] = {
            "headings": [one.name for one in fields],
            "are_numbers": np.array([any(test(one) for test in tests) for one in types], bool),
        }
        places = _native.find_edge_columns(context._handle, path, **table, **options)
        chosen = {fields[place].name: fields[place] for place in places if place >= 0}
        for heading in chosen:
            if table["headings"].count(heading) > 1:
                raise InputError(f"{os.fsdecode(path)} has several columns {heading!r}")
        batches = _read_share(context, source, file.metadata, list(chosen))

    def column(field: Any) -> Column:
        chunks = pa.chunked_array([batch.column(field.name) for batch in batches], field.type)
        return Column.of_stream(field.name.encode(), chunks.__arrow_c_stream__())

    return table | {"chosen": [None if place < 0 else column(fields[place]) for place in places]}


def open_parquet(context: Context, path: bytes, options: dict[str, Any]) -> _native.Graph:
    name = os.fsdecode(path)
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise InputError(
            f"{name} is Parquet, which Spate reads through pyarrow; pip install pyarrow ({error})"
        ) from None
    try:
        table = _read(context, path, options)
    except (pyarrow.ArrowException, OSError) as error:
        kind = OutOfMemoryError if isinstance(error, MemoryError) else InputError
        raise kind(f"cannot read {name} as Parquet: {error}") from None
    return _native.Graph.open_columns(context._handle, path, **table, **options)
