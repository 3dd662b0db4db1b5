"""Under MPI, refuses a call whose arguments differ among the ranks, before any acts on them."""

import functools
import hashlib
import inspect
import os
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numpy as np

from spate.arguments import device_of, is_path
from spate.context import Context, Owner, choose
from spate.errors import InputError

P = ParamSpec("P")
T = TypeVar("T")


def _place(path: Path) -> str:
    """A shared file system gives a folder one inode on all hosts."""
    return (
        f"{path.name} in the folder of inode {path.parent.is_dir() and path.parent.stat().st_ino}"
    )


def _contents(path: Path) -> str:
    if path.is_dir():
        return f"the folder of inode {path.stat().st_ino}"
    if not path.is_file():
        return _place(path)
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def _digest(count: int, data: bytes) -> str:
    return f"a list of {count} with the digest {hashlib.sha256(data).hexdigest()[:16]}"


def _summary(
    value: Any, of_path: Callable[[Path], str] | None = None, lists_paths: bool = False
) -> object:
    """Equal for equal values, and small."""
    if hasattr(value, "__array__") and not of_path and device_of(value) is None:
        numbers = np.asarray(value)
        if numbers.ndim == 1 and len(numbers) >= 10 and np.can_cast(numbers.dtype, np.int64):
            return _digest(len(numbers), numbers.astype(np.int64).tobytes())
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Owner):
        return f"{type(value).__name__} {value._serial}"
    if of_path and is_path(value):
        return of_path(Path(os.fsdecode(value)))
    if value is None or isinstance(value, int | float | str | bytes):
        return value if value == value else "NaN"
    if isinstance(value, Mapping):
        items: Any = sorted((str(key), str(_summary(one))) for key, one in value.items())
    elif isinstance(value, Iterable):
        items = [_summary(one, of_path) for one in value] if lists_paths else list(value)
        items = sorted(map(str, items)) if isinstance(value, Set) else items
    else:
        return str(value)
    if len(items) < 10:
        return list(map(str, items))
    try:
        data = array("q", items).tobytes()
    except (TypeError, OverflowError):
        data = "\0".join(map(str, items)).encode(errors="backslashreplace")
    return _digest(len(items), data)


def _context_of(args: tuple[Any, ...], options: dict[str, Any]) -> Context | None:
    if options.get("context") is not None or options.get("comm") is not None:
        return choose(options.get("context"), options.get("comm"))
    for value in (*args, *options.values()):
        if isinstance(value, Owner):
            return value.context
    return None


def _compare(context: Context, mine: dict[str, object], is_one_file: Callable[[str], bool]) -> None:
    first, *others = context._gather(mine)
    for name in dict.fromkeys(name for given in (first, *others) for name in given):
        rank = next((r for r, one in enumerate(others, 1) if one.get(name) != first.get(name)), 0)
        if rank and not is_one_file(name):
            raise InputError(
                f"the ranks were not all given the same {name}: {first.get(name)!r} on rank 0, "
                f"but {others[rank - 1].get(name)!r} on rank {rank}"
            )


def collective(
    own: Iterable[str] = (), paths: Iterable[str] = (), files: Iterable[str] = (), output: str = ""
) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """All arguments are compared, but for a rank's `own`.

    Hosts may mount one file at different places. So `paths`, lists of `files` and an `output` may
    be spelled differently if they lead to one place, or, for inputs, to equal copies.
    """
    ways = dict.fromkeys((*paths, *files), (_place, _contents)) | {output: (_place,)}
    skipped = {"cls", "comm", "context", *own}

    def decorate(call: Callable[..., T]) -> Callable[..., T]:
        signature = inspect.signature(call)

        @functools.wraps(call)
        def checked(*args: Any, **options: Any) -> T:
            context = _context_of(args, options)
            if context is None or context.ranks == 1:
                return call(*args, **options)
            with context._call:
                bound = signature.bind(*args, **options)
                bound.apply_defaults()
                for name, value in bound.arguments.items():
                    bound.arguments[name] = _reusable(value)
                limits = bound.arguments.get("limits", {})
                limits.update({name: _reusable(value) for name, value in limits.items()})
                mine: dict[str, object] = {"call": call.__qualname__}
                for name, value in (bound.arguments | limits).items():
                    if name not in skipped and name != "limits":
                        summary = _summary(value, str if name in ways else None, name in files)
                        mine["object" if name == "self" else name] = summary

                def is_one_file(name: str) -> bool:
                    value = bound.arguments.get(name)
                    found = (_summary(value, way, name in files) for way in ways.get(name, ()))
                    return any(len(set(context._gather(repr(one)))) == 1 for one in found)

                _compare(context, mine, is_one_file)
            return call(*bound.args, **bound.kwargs)

        return checked

    return decorate


def _reusable(value: object) -> object:
    return list(value) if isinstance(value, Iterator) else value
