"""Tiles, in which a picture of any size is cut at full resolution in bounded memory."""

import itertools
from collections.abc import Iterator

from hncseg.image.grid.window import Window, whole, widened

# By dimension: a tile's side, and the overlap that keeps its ends from showing. Both are whole
# cells of every level of a `ScaleSpace`.
SIDE, OVERLAP = {2: 1024, 3: 96}, {2: 32, 3: 8}


def tiles_of(shape: tuple[int, ...]) -> Iterator[tuple[Window, Window]]:
    """Give each tile, and the window around it that is cut for it."""
    side = SIDE[len(shape)]
    spans = ([slice(at, min(at + side, size)) for at in range(0, size, side)] for size in shape)
    for tile in itertools.product(*spans):
        yield tile, widened(tile, OVERLAP[len(shape)], whole(shape))
