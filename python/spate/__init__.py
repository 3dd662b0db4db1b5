"""Graph traversal and genome similarity on GPUs and CPUs.

>>> import spate
>>> g = spate.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
>>> g.bfs("ann").depth.tolist()
[0, 1, 2]
"""

from spate import _native
from spate.context import Context, pick_columns
from spate.errors import (
    CommunicationError,
    DeviceError,
    Error,
    FileError,
    InputError,
    OutOfMemoryError,
    SpateWarning,
    ValidationError,
)
from spate.graph import Graph
from spate.pairs import Dereplication, Pairs
from spate.results import (
    Centrality,
    Components,
    Depths,
    Distances,
    Path,
    Reach,
    Result,
    Routes,
)
from spate.sketches import Sketches, derive_blacklist, merge, sketch

__version__ = _native.version

__all__ = [
    "Centrality",
    "CommunicationError",
    "Components",
    "Context",
    "Depths",
    "Dereplication",
    "DeviceError",
    "Distances",
    "Error",
    "FileError",
    "Graph",
    "InputError",
    "OutOfMemoryError",
    "Pairs",
    "Path",
    "Reach",
    "Result",
    "Routes",
    "Sketches",
    "SpateWarning",
    "ValidationError",
    "derive_blacklist",
    "merge",
    "pick_columns",
    "sketch",
]
