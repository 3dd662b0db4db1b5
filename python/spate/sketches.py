"""Genomes as sketches, and the jobs on a collection of them."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from spate import _native, calls
from spate.arguments import FilePath, choice, encode_path, is_path, not_zero, optional_path
from spate.collective import collective
from spate.context import Comm, Context, Owner, choose
from spate.errors import InputError
from spate.pairs import Dereplication, Pairs

if TYPE_CHECKING:
    import pandas as pd

Files = FilePath | Iterable[FilePath]
Names = FilePath | Iterable[str]  # a file that lists them, or the names themselves
Quality = Any  # as `Sketches` describes it
Scheme = Literal["cuddl", "bbtools"]

_SCHEMES = ("cuddl", "bbtools")
_NO_MATCHES = -1
_MOST_IN_A_MATRIX = 100_000


def _paths(files: Any) -> list[bytes]:
    return [encode_path(path) for path in ([files] if is_path(files) else files)]


def _names(names: Any, file_option: str, list_option: str) -> dict[str, object]:
    if names is None or is_path(names):
        return {file_option: optional_path(names)}
    return {list_option: _paths(names)}


def _matches(min_matches: int | None) -> int | None:
    if min_matches is not None and min_matches < 0:
        raise InputError(f"min_matches cannot be {min_matches}")
    return _NO_MATCHES if min_matches == 0 else min_matches


def _percent(name: str, ani: float | None) -> float | None:
    if ani is not None and 0 < ani <= 1:
        raise InputError(f"{name} is in percent: for {ani:.0%}, write {100 * ani:g}")
    return ani


def _quality_rows(quality: Quality) -> dict[str, object]:
    if is_path(quality):
        return {"path": encode_path(quality)}
    if not isinstance(quality, Mapping):
        raise InputError("quality is a table's path, or a mapping from genomes to two numbers")
    values = np.array([tuple(pair) for pair in quality.values()] or np.empty((0, 2)), np.float64)
    if values.shape[1:] != (2,):
        raise InputError("quality must give each genome its completeness and its contamination")
    completeness, contamination = values.T.copy()
    return {"names": _paths(quality), "completeness": completeness, "contamination": contamination}


class Sketches(Owner):
    """A collection of genomes, made by `spate.sketch`, `spate.merge` or `open`.

    Its methods take the options of the program's commands. `quality` corrects each ANI for partial
    genomes. It is the path of a CheckM, CheckM2 or dRep table, or a mapping from each genome's
    path, file name or stem to its completeness and contamination, in percent.
    """

    def __init__(self, context: Context, handle: _native.Sketches) -> None:
        super().__init__(context, handle.free)
        self._handle = handle
        info = handle.info()
        self._count: int = info["sketches"]
        self.scheme: str = _SCHEMES[info["scheme"]]
        self.k: int = info["k"]
        self.buckets: int = info["buckets"]
        self.exponent_bits: int = info["exponent_bits"]
        self.blacklist_kmers: int = info["blacklist_kmers"]
        self.skipped: list[str] = info["skipped"]
        """The files that `skip_bad` left out."""
        self.dropped: list[str] = info["dropped"]
        """The genomes that `drop` and `only` left out."""

    @staticmethod
    @collective(paths=("path",))
    def open(path: FilePath, *, comm: Comm = None, context: Context | None = None) -> "Sketches":
        """From a file of Spate's, or BBTools' text."""
        context = choose(context, comm)
        with context._call:
            context._free_dropped()
            return Sketches(context, _native.Sketches.open(context._handle, encode_path(path)))

    def _describe(self) -> list[tuple[str, str, int, int, float]]:
        with calls.LOCAL:
            return self._handle.describe()

    @property
    def names(self) -> list[str]:
        """In their order. Where several share a name, they are NAME#1, NAME#2 and so on."""
        return [row[0] for row in self._describe()]

    def to_pandas(self) -> "pd.DataFrame":
        """Each genome's name, label, bases, records and estimated distinct k-mers."""
        import pandas as pd

        columns = ["genome", "label", "bases", "records", "cardinality"]
        return pd.DataFrame(self._describe(), columns=columns)

    @collective(paths=("labels",))
    def set_labels(self, labels: FilePath | Mapping[str, str]) -> None:
        """Gives genomes a label, such as their taxonomy, by path, file name or stem."""
        with self.context._call:
            if isinstance(labels, str | bytes) or not hasattr(labels, "items"):
                self._handle.read_labels(encode_path(labels))
            else:
                rows = dict(labels.items())
                self._handle.match_labels(names=_paths(rows), labels=rows.values())

    def _use_quality(self, quality: Quality, queries: "Sketches | None" = None) -> None:
        """The library keeps it with the collection, where here it is for one call."""
        for sketches in (self, queries) if queries is not None else (self,):
            sketches._handle.forget_quality()
        if quality is not None:
            others = None if queries is None else queries._handle
            self._handle.match_quality(
                **_quality_rows(quality), queries=others, allow_missing=others is not None
            )

    @collective(paths=("quality",), files=("queries",))
    def compare(
        self,
        queries: "Sketches | Files | None" = None,
        *,
        min_ani: float | None = None,
        min_matches: int | None = None,
        min_size_ratio: float | None = None,
        top: int | None = None,
        quality: Quality = None,
        bucket_shards: int | None = None,
    ) -> Pairs:
        """The similar pairs among these, or between them and the queries.

        Args:
            queries: sketches; or sketch files, FASTA files and folders.
            min_ani: in percent.
            min_matches: equal buckets; by default more than chance gives. 0 keeps every pair.
            min_size_ratio: of the smaller genome to the larger.
            top: keep each genome's, or each query's, best so many.
        """
        with self.context._call, ExitStack() as temporary:
            self.context._free_dropped()
            if top == 0:
                raise InputError("top must be 1 or more")
            if queries is not None and not isinstance(queries, Sketches):
                made = self._handle.create_queries(paths=_paths(queries))
                queries = temporary.enter_context(Sketches(self.context, made))
            self._use_quality(quality, queries)
            handle = self._handle.compare(
                queries=None if queries is None else queries._handle,
                min_ani=_percent("min_ani", min_ani),
                min_matches=_matches(min_matches),
                min_size_ratio=min_size_ratio,
                top=top,
                bucket_shards=bucket_shards,
            )
            return Pairs(self.context, handle, ranked=queries is not None and top is not None)

    @collective(paths=("quality", "keep"))
    def dereplicate(
        self,
        ani: float,
        *,
        quality: Quality = None,
        keep: Names | None = None,
        min_matches: int | None = None,
        min_size_ratio: float | None = None,
    ) -> Dereplication:
        """Chooses representatives, best first, so that each genome is within `ani` of its own.

        `keep` holds earlier representatives: a list of names, or the path of an earlier result.
        """
        with self.context._call:
            self.context._free_dropped()
            self._use_quality(quality)
            handle = self._handle.dereplicate(
                ani=_percent("ani", ani),
                min_matches=_matches(min_matches),
                min_size_ratio=min_size_ratio,
                **_names(keep, "keep", "keep_names"),
            )
            return Dereplication(self.context, handle, self.names)

    @collective(paths=("quality",))
    def distances(
        self, *, quality: Quality = None, min_matches: int | None = None
    ) -> NDArray[np.float64]:
        """The square matrix of 1 - ANI / 100, whole on every rank."""
        with self.context._call:
            if len(self) > _MOST_IN_A_MATRIX:
                raise InputError(f"a matrix has at most {_MOST_IN_A_MATRIX} genomes")
            matrix = np.empty((len(self), len(self)))
            self._use_quality(quality)
            self._handle.distances(matrix=matrix.reshape(-1), min_matches=_matches(min_matches))
            return matrix

    @collective(output="path", paths=("quality",))
    def save_phylip(
        self, path: FilePath, *, quality: Quality = None, min_matches: int | None = None
    ) -> None:
        """Writes that matrix for a tree builder."""
        with self.context._call:
            self._use_quality(quality)
            self._handle.distances(path=encode_path(path), min_matches=_matches(min_matches))

    @collective(output="path")
    def save(self, path: FilePath) -> None:
        """Writes HDF5 if the path ends in .h5, and BBTools' text if in .tsv."""
        with self.context._call:
            self._handle.save(encode_path(path))

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        return f"<spate.Sketches: {len(self)} genomes, k = {self.k}, {self.buckets} buckets>"


@collective(paths=("blacklist", "like", "checkpoint"), files=("files",))
def sketch(
    files: Files,
    *,
    name: str | None = None,
    per_record: bool = False,
    skip_bad: bool = False,
    k: int | None = None,
    buckets: int | None = None,
    exponent_bits: int | None = None,
    scheme: Scheme = "cuddl",
    blacklist: FilePath | None = None,
    like: Sketches | FilePath | None = None,
    checkpoint: FilePath | None = None,
    comm: Comm = None,
    context: Context | None = None,
) -> Sketches:
    """Sketches FASTA or FASTQ files, and folders of them, with the options of `spate sketch`.

    Args:
        name: pool all the files into one sketch of this name.
        like: take the parameters and the blacklist from these sketches.
        checkpoint: a folder from which an interrupted run resumes.
    """
    if isinstance(like, Sketches) and context is None and comm is None:
        context = like.context
    context = choose(context, comm)
    with context._call:
        context._free_dropped()
        handle = _native.Sketches.create(
            context._handle,
            paths=_paths(files),
            name=name,
            per_record=per_record,
            skip_bad=skip_bad,
            k=not_zero("k", k),
            buckets=not_zero("buckets", buckets),
            exponent_bits=not_zero("exponent_bits", exponent_bits),
            scheme=choice("scheme", scheme, _SCHEMES),
            blacklist=optional_path(blacklist),
            like=None if isinstance(like, Sketches) else optional_path(like),
            like_sketches=like._handle if isinstance(like, Sketches) else None,
            checkpoint=optional_path(checkpoint),
        )
        return Sketches(context, handle)


@collective(paths=("drop", "only", "blacklist"), files=("collections",))
def merge(
    *collections: Sketches | FilePath,
    replace: bool = False,
    drop: Names | None = None,
    only: Names | None = None,
    blacklist: FilePath | None = None,
    comm: Comm = None,
    context: Context | None = None,
) -> Sketches:
    """Joins collections and sketch files, in their order.

    Args:
        replace: of the sketches that share a name, keep the last.
        drop, only: genomes to leave out, or to keep: a list of names, or the path of one.
        blacklist: the one that BBTools' text names but does not hold.
    """
    held = [one for one in collections if isinstance(one, Sketches)]
    if held and context is None and comm is None:
        context = held[0].context
    context = choose(context, comm)
    with context._call, ExitStack() as temporary:
        context._free_dropped()
        options = {"replace": replace, "blacklist": optional_path(blacklist)}
        chosen = _names(drop, "drop_list", "drop") | _names(only, "only_list", "only")
        if chosen.get("only") == []:
            raise InputError("only names no genome")
        if held:  # the library would put files first
            held = [
                one
                if isinstance(one, Sketches)
                else temporary.enter_context(Sketches.open(one, context=context))
                for one in collections
            ]
        handle = _native.Sketches.merge(
            context._handle,
            [one._handle for one in held],
            paths=None if held else _paths(collections),
            **options,
            **chosen,
        )
        return Sketches(context, handle)


@collective(output="path", files=("files",))
def derive_blacklist(
    files: Files,
    path: FilePath,
    *,
    min_genomes: int,
    per_record: bool = False,
    k: int | None = None,
    buckets: int | None = None,
    scheme: Scheme = "cuddl",
    comm: Comm = None,
    context: Context | None = None,
) -> int:
    """Writes the k-mers that win their bucket in that many genomes, and gives their number."""
    context = choose(context, comm)
    with context._call:
        return _native.derive_blacklist(
            context._handle,
            encode_path(path),
            paths=_paths(files),
            min_genomes=min_genomes,
            per_record=per_record,
            k=not_zero("k", k),
            buckets=not_zero("buckets", buckets),
            scheme=choice("scheme", scheme, _SCHEMES),
        )
