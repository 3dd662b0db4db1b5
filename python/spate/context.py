"""Which ranks and devices do the work."""

import contextlib
import itertools
import numbers
import weakref
from collections.abc import Callable, Iterator
from typing import Any, Literal, NoReturn, TypeVar

from spate import _native, calls
from spate.arguments import FilePath, choice, encode_path
from spate.errors import OK, InputError

T = TypeVar("T")
Comm = Any  # mpi4py.MPI.Intracomm


class Context:
    """The ranks of a job and their devices. Make one only to change a default.

    Args:
        comm: an mpi4py communicator, all of whose ranks must then make the same calls.
            Without one, this process works alone, and needs no launcher.
        backend: "auto" is CUDA if every rank sees a GPU.
        exchange: how ranks swap frontiers; "auto" is NCCL if each has a GPU to itself.
        device: this rank's CUDA ordinal. By default a node's ranks take its GPUs in turn.
        threads: OpenMP threads; by default OMP_NUM_THREADS, or this rank's share of the cores.
        timeout: the longest wait for a peer, in seconds; by default 1800.
        host_rows_gb: the most of a rank's rows that may lie in host memory when its GPU is full,
            in 10^9 bytes. By default its share of what is free; 0 refuses such a graph.
    """

    _defers_gpu = False

    def __init__(
        self,
        comm: Comm = None,
        *,
        backend: Literal["auto", "cuda", "cpu"] = "auto",
        exchange: Literal["auto", "nccl", "mpi", "none", "peer"] = "auto",
        device: int | None = None,
        threads: int | None = None,
        timeout: float | None = None,
        host_rows_gb: float | None = None,
    ) -> None:
        if comm is not None and not hasattr(comm, "py2f"):
            raise InputError(f"comm must be a communicator of mpi4py, not {comm!r}")
        if host_rows_gb is not None and not (
            isinstance(host_rows_gb, numbers.Real) and 0 <= host_rows_gb <= 1e6
        ):
            raise InputError(f"host_rows_gb is {host_rows_gb!r}, not a number from 0 to a million")
        with calls.LOCAL:
            self._handle = _native.Context.create(
                comm=None if comm is None else comm.py2f(),
                backend=choice("backend", backend, ("auto", "cuda", "cpu")),
                exchange=choice("exchange", exchange, ("auto", "nccl", "mpi", "none", "peer")),
                device=device,
                threads=threads,
                timeout=timeout,
                host_row_bytes=None if host_rows_gb is None else int(host_rows_gb * 1e9),
                defers_gpu=self._defers_gpu,
            )
            self._note_place()
        self._comm = comm.Dup() if self.ranks > 1 else None
        self._call = calls.Call(self._handle if self.ranks > 1 else None)
        self._closed = False
        self._serials = itertools.count()
        self._releases: dict[int, Callable[[], None]] = {}
        self._dropped: set[int] = set()
        if self.ranks == 1:
            weakref.finalize(self, calls.when_idle, self._handle.free).atexit = False

    def _note_place(self) -> None:
        info = self._handle.info()
        self.rank: int = info["rank"]
        self.ranks: int = info["ranks"]
        self.backend: str = info["backend_name"]
        self.exchange: str = info["exchange_name"]
        self.device: int | None = info["device"] if info["device"] >= 0 else None
        self.device_name: str = info["device_name"]
        self.threads: int = info["threads"]
        self._stream: int = info["stream"]

    @property
    def host_row_bytes(self) -> int:
        """The most of this rank's rows that have lain in host memory, as its GPU was full."""
        with calls.LOCAL:
            return int(self._handle.info()["host_row_bytes"])

    def pick_columns(self, path: FilePath, columns: str | None) -> None:
        """Chooses the columns of a table, such as a file of vertices, for all later calls.

        They are headings, or numbers from 1, as in "osmid" or "2,3". None undoes the choice.
        """
        with calls.LOCAL:
            self._handle.pick_columns(encode_path(path), columns=columns)

    def close(self) -> None:
        """Closes all that was made in this context, and then the context."""
        with calls.LOCAL:
            self._closed = True
            for serial in sorted(self._releases, reverse=True):
                self._release(serial)
            self._handle.free()
            if self._comm:
                self._comm.Free()
            self._comm = None

    def __enter__(self) -> "Context":
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if self._call.may_go_on_together(error):
            self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a spate.Context cannot be copied or pickled; make another")

    def __repr__(self) -> str:
        return f"<spate.Context: rank {self.rank} of {self.ranks}, on {self.device_name}>"

    def _gather(self, value: T) -> list[T]:
        if self._comm is None:
            return [value]
        self._handle.agree(OK, b"")
        return list(self._comm.allgather(value))

    def _own(self, owner: object, release: Callable[[], None]) -> int:
        """Has `release` called once the owner is gone, unless `_release` does so before."""
        serial = next(self._serials)
        self._releases[serial] = release
        weakref.finalize(owner, self._drop, serial).atexit = False
        return serial

    def _release(self, serial: int) -> None:
        self._dropped.discard(serial)
        if release := self._releases.pop(serial, None):
            release()

    def _drop(self, serial: int) -> None:
        if self.ranks == 1:
            calls.when_idle(lambda: self._release(serial))
        elif serial in self._releases:
            self._dropped.add(serial)

    def _free_dropped(self) -> None:
        """Freeing is collective, but ranks collect garbage apart: free what all have dropped."""
        for serial in sorted(set.intersection(*self._gather(set(self._dropped)))):
            self._release(serial)


class Owner:
    """Holds memory of the library's until it is closed or collected."""

    def __init__(self, context: Context, release: Callable[[], None]) -> None:
        self.context = context
        self._serial = context._own(self, release)

    def close(self) -> None:
        """Frees it now. The arrays that it has handed out stay valid."""
        with calls.LOCAL:
            self.context._release(self._serial)

    def __enter__(self: T) -> T:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if self.context._call.may_go_on_together(error):
            self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            f"a spate.{type(self).__name__} lives in the library's memory, and cannot be copied or "
            "pickled; share the object, or save() it to a file"
        )


_alone: dict[int | None, Context] = {}
_attribute_key: int | None = None


def choose(context: Context | None, comm: Comm, device: int | None = None) -> Context:
    """The given context, or else the default one of a communicator, or of a device."""
    global _attribute_key
    if context is not None and (comm is not None or not isinstance(context, Context)):
        raise InputError("give a spate.Context as context, or else a communicator as comm")
    if context is not None:
        return context
    with calls.LOCAL:
        if comm is None:
            if device not in _alone or _alone[device]._closed:
                same = [c for c in _alone.values() if c.device == device and not c._closed]
                _alone[device] = same[0] if same else Context(device=device)
            return _alone[device]
        if not hasattr(comm, "Get_attr"):
            return Context(comm)
        if _attribute_key is None:
            _attribute_key = type(comm).Create_keyval()
        if comm.Get_attr(_attribute_key) is None or comm.Get_attr(_attribute_key)._closed:
            comm.Set_attr(_attribute_key, Context(comm))
        kept: Context = comm.Get_attr(_attribute_key)
        return kept


@contextlib.contextmanager
def choose_for_reading(context: Context | None, comm: Comm) -> Iterator[Context]:
    """`choose`, for reading on the host. A process's first context starts CUDA meanwhile."""
    with calls.LOCAL:
        if context is not None or comm is not None or _alone:
            yield choose(context, comm)
            return
        first = Context.__new__(Context)
        first._defers_gpu = True
        Context.__init__(first)
        try:
            yield first
        finally:
            first._handle.take_gpu()
            first._note_place()
            _alone[None] = first


def pick_columns(path: FilePath, columns: str | None, *, comm: Comm = None) -> None:
    """`Context.pick_columns` for the calls that are given no context, but this `comm` or none."""
    choose(None, comm).pick_columns(path, columns)
