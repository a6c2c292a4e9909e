"""Whether the full graph of a picture fits in memory."""

import math
import os

from hncseg.errors import InputError
from hncseg.options import NEIGHBORS

BYTES_PER_PIXEL, BYTES_PER_EDGE = 110, 60  # at the peak, graph and solver together


def require_memory(shape: tuple[int, ...], neighbors: int | None) -> None:
    """Refuse a graph with a node for each pixel if this machine could not hold it."""
    edges = (neighbors or NEIGHBORS[len(shape)][0]) / 2
    needed = math.prod(shape) * (BYTES_PER_PIXEL + edges * BYTES_PER_EDGE)
    present = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if needed > present:
        raise InputError(
            f"the full graph needs about {needed / 2**30:.1f} GiB of memory, and there are "
            f"{present / 2**30:.1f}; leave out --exact"
        )
