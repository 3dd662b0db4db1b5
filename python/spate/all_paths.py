"""All shortest paths to one target."""

from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spate.graph import Graph


@dataclass(frozen=True)
class AllPaths:
    """Of `Graph.all_paths`."""

    paths: int | Decimal
    """Their number: an int below 2**63, and from there on a Decimal of 12 digits."""
    distance: float
    """Their weight if the search was weighted, and else their length; inf for no path."""
    graph: "Graph"
    """Their vertices and edges, which `edges` lists. An edge runs as in the input, or towards the
    target if it has no direction there. By weight, only the lightest of parallel edges are in it.
    """
    seconds: float
    validated: bool

    @property
    def exact(self) -> bool:
        """Whether `paths` is exact, and not rounded."""
        return isinstance(self.paths, int)


def number_of(text: str) -> int | Decimal:
    return int(text) if text.isdigit() else Decimal(text)
