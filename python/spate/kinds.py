"""The caller's kinds, of edges and in queries, as names, numbers and masks."""

import ast
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from numbers import Integral, Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spate import _native
from spate.arguments import (
    Vector,
    device_of,
    encode,
    host_array,
    is_missing,
    object_array,
    on_its_device,
    spelling,
)
from spate.context import Context
from spate.errors import InputError
from spate.weights import Place

MASK_KINDS = 32  # with more, an edge has one kind
MOST_KINDS = 1 << 20

_NUMBER = re.compile(r"-?(\d+(\.\d*)?(e[-+]\d+)?|inf)|True|False")
_MEMBER = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d+(?:\.\d*)?|True|False|None""")
_LISTED = re.compile(r"\[ *@(,? +@|,@)* *]|\(@(, *@)*(, *@|,)\)|\{@(, *@)*}")  # @ is a member


def _highest(kinds: Vector) -> int | None:
    """If all are integers from 0 on."""
    if len(kinds) == 0:
        return -1
    if device_of(kinds) is None and kinds.dtype.kind not in "iu":
        return None
    with on_its_device(kinds):
        low, high = kinds.min().item(), kinds.max().item()
    return high if type(high) is int and low >= 0 else None


def _some_distinct(kinds: Vector) -> list[int]:
    """All of them, or more than a mask holds."""
    with on_its_device(kinds):
        some = set(kinds[:: len(kinds) // 4096 + 1].tolist())
        if len(some) <= MASK_KINDS:
            some = set((np.unique(kinds) if device_of(kinds) is None else kinds).tolist())
    return list(some)[: MASK_KINDS + 1]


def count_relations(context: Context, kinds: Vector) -> int | None:
    """One more than the highest on any rank, if the integers can number the kinds themselves.

    They cannot where that would cost a few kinds their masks, or make more kinds than edges.
    """
    highest, edges = zip(*context._gather((_highest(kinds), len(kinds))), strict=True)
    if None in highest:
        return None
    count: int = max(highest) + 1
    if count <= MASK_KINDS:
        return count
    if count > min(MOST_KINDS, sum(edges)):
        return None
    distinct = {kind for some in context._gather(_some_distinct(kinds)) for kind in some}
    return count if len(distinct) > MASK_KINDS else None


def _hashable(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return ()  # which is refused
    return tuple(map(_hashable, value)) if isinstance(value, list | tuple) else value


def _members(value: Any) -> tuple[Any, ...]:
    """A list may have been saved as text, as OSMnx, pandas and NumPy print it."""
    if isinstance(value, str) and _LISTED.fullmatch(" ".join(_MEMBER.sub("@", value).split())):
        with suppress(SyntaxError, ValueError):
            return tuple(map(ast.literal_eval, _MEMBER.findall(value))) or (value,)
    return value if isinstance(value, tuple) else (value,)


def as_words(
    context: Context, kinds: Vector, place: Place
) -> tuple[NDArray[np.uint32], list[str], NDArray[np.intp] | None]:
    """Each edge has a value that names a kind, or a list of such. All ranks get the same names.

    Gives masks, or past MASK_KINDS numbers. Then an edge comes again at the end for each further
    kind of its list, and the third result, if any has one, says whose each number is.
    """
    if device_of(kinds) is not None:
        kinds = kinds.tolist()
    try:
        codes, distinct = encode("kinds", kinds)
    except (TypeError, NotImplementedError):  # lists have no hash, nor has Arrow one for its own
        kinds = host_array("kinds", kinds)
        codes, distinct = encode("kinds", object_array([_hashable(value) for value in kinds]))
    lists = []
    for code, value in enumerate(distinct):
        members = _members(_hashable(value))
        if not members or any(is_missing(one) or isinstance(one, tuple | list) for one in members):
            edge = int(np.argmax(codes == code))
            found = host_array("kinds", kinds)[edge]
            raise InputError(f"{place(edge)} is {found!r}, which is no kind, nor a list of kinds")
        lists.append([(spelling(one), isinstance(one, float)) for one in members])
    own = list(dict.fromkeys(member for members in lists for member in members))
    everyone = dict.fromkeys(member for members in context._gather(own) for member in members)
    # A gap turns integers to floats, so where both occur, 2.0 is the kind 2.
    name_of = {
        (name, is_float): name[:-2]
        if is_float and name.endswith(".0") and (name[:-2], False) in everyone
        else name
        for name, is_float in everyone
    }
    number_of = {name: i for i, name in enumerate(dict.fromkeys(name_of.values()))}
    if len(number_of) > MOST_KINDS:
        raise InputError(f"there are {len(number_of)} kinds, more than the limit of {MOST_KINDS}")
    sets = [sorted({number_of[name_of[one]] for one in members}) for members in lists]
    if len(number_of) <= MASK_KINDS:
        masks = [sum(1 << number for number in numbers) for numbers in sets]
        return np.array(masks, np.uint32)[codes], list(number_of), None
    words = np.array([numbers[0] for numbers in sets], np.uint32)[codes]
    listed = np.flatnonzero(np.array([len(numbers) > 1 for numbers in sets], bool)[codes])
    if len(listed) == 0:
        return words, list(number_of), None
    further = np.array([(edge, number) for edge in listed for number in sets[codes[edge]][1:]])
    edges = np.concatenate([np.arange(len(codes)), further[:, 0]])
    return np.concatenate([words, further[:, 1].astype(np.uint32)]), list(number_of), edges


class Kinds:
    """A graph's kinds, for `allow`."""

    def __init__(self, graph: _native.Graph, names: list[str]) -> None:
        self._graph = graph
        self._names = names

    @cached_property
    def _number_of(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self._names)}

    def for_query(self, allow: Any) -> dict[str, object]:
        if hasattr(allow, "tolist"):
            allow = allow.tolist()
        is_integer = isinstance(allow, Integral) and not isinstance(allow, bool)
        if allow is None or (is_integer and not self._has_numbers):
            return {"allow_mask": allow}
        is_one = isinstance(allow, str | bytes) or not isinstance(allow, Iterable)
        numbers: list[int] = []
        for name in map(self._name_of, [allow] if is_one else allow):
            if len(self._names) > MASK_KINDS and name in self._number_of:
                numbers.append(self._number_of[name])
            else:
                numbers += self._graph.find_kinds(name.encode(errors="surrogateescape")).tolist()
        return {"allow_kinds": np.array(numbers, np.uint32)} if numbers else {"allow_mask": 0}

    @cached_property
    def _has_numbers(self) -> bool:
        return any(_NUMBER.fullmatch(name) for name in self._names)

    def _name_of(self, kind: Any) -> str:
        """A gap turns a column of integers to floats, so 2 and 2.0 find each other."""
        name = spelling(kind)
        if isinstance(kind, Number) and name not in self._number_of:
            other = name.removesuffix(".0") if name.endswith(".0") else f"{name}.0"
            return other if other in self._number_of else name
        return name
