"""What the jobs on sketches give."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from spate import _native, calls
from spate.arguments import FilePath, choice, encode_path, object_array
from spate.collective import collective
from spate.context import Context, Owner
from spate.graph import Graph

if TYPE_CHECKING:
    import pandas as pd

Integers = NDArray[np.signedinteger[Any]]
Reals = NDArray[np.float64]


class Pairs(Owner):
    """The pairs that `Sketches.compare` kept. Under MPI, each rank's columns hold its share."""

    query: Integers
    """A place in `query_names`; without queries, the earlier genome of the two."""
    reference: Integers
    """A place in `reference_names`."""
    ani: Reals
    """In percent."""
    ani_low: Reals
    """With `ani_high`, its 95% interval."""
    ani_high: Reals
    wkid: Reals
    containment: Reals
    completeness: Reals
    lower: Integers
    equal: Integers
    higher: Integers
    both_empty: Integers
    rank: Integers
    """With queries and `top`: its place among its query's hits, from 1."""

    def __init__(self, context: Context, handle: _native.Pairs, ranked: bool) -> None:
        super().__init__(context, handle.free)
        self._handle = handle
        self._ranked = ranked
        info = handle.info()
        self._count: int = info["kept_here"]
        self.compared: int = info["compared"]
        self.kept: int = info["kept"]
        """On all ranks."""
        self.min_matches: int = info["min_matches"]
        genomes, first = handle.genomes(), info["queries"]
        self.reference_names = object_array([name for name, _ in genomes[first:]])
        self.reference_labels = object_array([label for _, label in genomes[first:]])
        self.query_names = object_array([name for name, _ in genomes[: first or None]])
        self.without_hit: list[str] = self.query_names[info["without_hit"]].tolist()
        """The queries that have no pair."""

    @cached_property
    def _columns(self) -> dict[str, NDArray[Any]]:
        with calls.LOCAL:
            columns = self._handle.read()
        return {name: values for name, values in columns.items() if name != "rank" or self._ranked}

    if not TYPE_CHECKING:  # which would let it hide misspelt columns

        def __getattr__(self, name: str) -> object:
            if name not in Pairs.__annotations__ or name not in self._columns:
                raise AttributeError(f"these Pairs have no {name!r}")
            return self._columns[name]

    def to_pandas(self) -> "pd.DataFrame":
        """The table, with the genomes by name, and the references' labels if any has one."""
        import pandas as pd

        table = self._columns | {
            "query": self.query_names[self.query],
            "reference": self.reference_names[self.reference],
        }
        if any(self.reference_labels):
            table["reference_label"] = self.reference_labels[self.reference]
        for last in ("rank", "ani_low", "ani_high"):
            if last in table:
                table[last] = table.pop(last)
        return pd.DataFrame(table)

    @collective()
    def to_graph(self) -> Graph:
        """The similarity graph, with ANIs as weights, and kinds from "ani80" to "ani99.9"."""
        with self.context._call:
            self.context._free_dropped()
            return Graph(self.context, self._handle.to_graph())

    @collective(output="path")
    def save(self, path: FilePath, *, format: Literal["table", "mash"] = "table") -> None:
        """Writes the table to a .tsv file or that graph to a .h5; or `mash dist`'s columns."""
        with self.context._call:
            is_mash = choice("format", format, ("table", "mash"))
            (self._handle.save_mash if is_mash else self._handle.save)(encode_path(path))

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        return f"<spate.Pairs: {self.kept} kept of {self.compared}>"


class Dereplication(Owner):
    """Of `Sketches.dereplicate`: a row for each genome, whole on every rank."""

    def __init__(self, context: Context, handle: _native.Dereplication, names: list[str]) -> None:
        super().__init__(context, handle.free)
        self._handle = handle
        columns = handle.read()
        self.names = object_array(names)
        self.representative: NDArray[np.int64] = columns["representative"].astype(np.int64)
        """The row of its representative, which may be its own."""
        self.ani: Reals = columns["ani"]
        """To that representative, in percent."""
        self.ani_low: Reals = columns["ani_low"]
        """With `ani_high`, its 95% interval."""
        self.ani_high: Reals = columns["ani_high"]
        self.representatives: list[str] = self.names[np.unique(self.representative)].tolist()
        """Their names, in the order of the rows."""

    def to_pandas(self) -> "pd.DataFrame":
        """The table as the program writes it."""
        import pandas as pd

        chosen = self.names[self.representative]
        anis = {"ani": self.ani, "ani_low": self.ani_low, "ani_high": self.ani_high}
        return pd.DataFrame({"genome": self.names, "representative": chosen, **anis})

    @collective(output="path")
    def save(self, path: FilePath) -> None:
        """Writes it to a .tsv or .h5 file."""
        with self.context._call:
            self._handle.save(encode_path(path))

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<spate.Dereplication: {len(self.representatives)} of {len(self)} genomes>"
