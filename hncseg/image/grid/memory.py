"""Whether the full graph of a picture fits in memory."""

import math
from pathlib import Path

from hncseg.errors import InputError
from hncseg.options import NEIGHBORS

BYTES_PER_EDGE = 60  # at the peak, graph and solver together
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")  # a container sees all its host's memory


def require_memory(
    shape: tuple[int, ...], neighbors: int | None, *, factored: bool = False
) -> None:
    """Refuse a graph with a node for each pixel if this machine could not hold it."""
    n_nodes = math.prod(shape)
    edges = (neighbors or NEIGHBORS[len(shape)][0]) / 2 + 2  # with one to the source and the sink
    if factored:  # each of the eigensolver's two factors fills in as n log n
        edges += 2 * math.log2(n_nodes)
    needed = n_nodes * edges * BYTES_PER_EDGE
    free = free_bytes()
    if needed > free:
        raise InputError(
            f"the full graph needs about {needed / 2**30:.1f} GiB of memory, and "
            f"{free / 2**30:.1f} are free; leave out --exact"
        )


def free_bytes() -> int:
    """Return how much memory this process could still take."""
    import psutil

    limit = CONTAINER_LIMIT.read_text().strip() if CONTAINER_LIMIT.exists() else "max"
    available: int = psutil.virtual_memory().available
    return min(available, int(limit)) if limit.isdigit() else available
