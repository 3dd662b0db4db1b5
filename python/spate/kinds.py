"""The caller's kinds, of edges and in queries, as names and masks."""

import ast
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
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

MOST_KINDS = 32

_NUMBER = re.compile(r"-?(\d+(\.\d*)?(e[-+]\d+)?|inf)|True|False")
_MEMBER = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d+(?:\.\d*)?|True|False|None""")
_LISTED = re.compile(r"\[ *@(,? +@|,@)* *]|\(@(, *@)*(, *@|,)\)|\{@(, *@)*}")  # @ is a member


def count_relations(kinds: Vector) -> int | None:
    """One more than the highest, if all are integers that can number a mask's bits."""
    if len(kinds) == 0:
        return 0
    if device_of(kinds) is None and kinds.dtype.kind not in "iu":
        return None
    with on_its_device(kinds):
        low, high = kinds.min().item(), kinds.max().item()
    return high + 1 if type(high) is int and low >= 0 and high < MOST_KINDS else None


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


def as_masks(context: Context, kinds: Vector, place: Place) -> tuple[NDArray[np.uint32], list[str]]:
    """Each edge has a value that names a kind, or a list of such. All ranks get the same names."""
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
    united = list(dict.fromkeys(name_of.values()))
    if len(united) > MOST_KINDS:
        raise InputError(f"there are {len(united)} kinds, more than the limit of {MOST_KINDS}")
    masks = [sum({1 << united.index(name_of[one]) for one in members}) for members in lists]
    return np.array(masks, np.uint32)[codes], united


class Kinds:
    """A graph's kinds, for `allow`."""

    def __init__(self, graph: _native.Graph, names: list[str]) -> None:
        self._graph = graph
        self._names = names
        self._has_numbers = any(_NUMBER.fullmatch(name) for name in names)

    def mask_of(self, allow: Any) -> object:
        if hasattr(allow, "tolist"):
            allow = allow.tolist()
        is_integer = isinstance(allow, Integral) and not isinstance(allow, bool)
        if allow is None or (is_integer and not self._has_numbers):
            return allow
        is_one = isinstance(allow, str | bytes) or not isinstance(allow, Iterable)
        mask = 0
        for kind in [allow] if is_one else allow:
            mask |= self._graph.kind_mask(self._name_of(kind).encode(errors="surrogateescape"))
        return mask

    def _name_of(self, kind: Any) -> str:
        """A gap turns a column of integers to floats, so 2 and 2.0 find each other."""
        name = spelling(kind)
        if isinstance(kind, Number) and name not in self._names:
            other = name.removesuffix(".0") if name.endswith(".0") else f"{name}.0"
            return other if other in self._names else name
        return name
