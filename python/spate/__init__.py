"""Graph traversal and genome similarity on GPUs and CPUs.

>>> import spate
>>> g = spate.Graph.from_edges(["ann", "bob"], ["bob", "cy"])
>>> g.bfs("ann").depth.tolist()
[0, 1, 2]
"""

from spate import _native
from spate.all_paths import AllPaths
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
    Diameter,
    Distances,
    EdgeScores,
    Loads,
    Matrix,
    Path,
    Reach,
    ReachedDepths,
    Result,
    Routes,
    Sizes,
    Steps,
)
from spate.sketches import Sketches, derive_blacklist, merge, sketch
from spate.subgraphs import EdgeTable

__version__ = _native.version

__all__ = [
    "AllPaths",
    "Centrality",
    "CommunicationError",
    "Components",
    "Context",
    "Depths",
    "Dereplication",
    "DeviceError",
    "Diameter",
    "Distances",
    "EdgeScores",
    "EdgeTable",
    "Error",
    "FileError",
    "Graph",
    "InputError",
    "Loads",
    "Matrix",
    "OutOfMemoryError",
    "Pairs",
    "Path",
    "Reach",
    "ReachedDepths",
    "Result",
    "Routes",
    "Sizes",
    "Sketches",
    "SpateWarning",
    "Steps",
    "ValidationError",
    "derive_blacklist",
    "merge",
    "pick_columns",
    "sketch",
]
