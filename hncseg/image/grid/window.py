"""Windows: boxes of pixels or cells, as a slice for each axis."""

import numpy as np

from hncseg.arrays import Mask

type Window = tuple[slice, ...]


def whole(shape: tuple[int, ...]) -> Window:
    """Return the window that is all of a picture."""
    return tuple(slice(0, size) for size in shape)


def bounds(mask: Mask) -> Window:
    """Return the smallest window that holds a mask; all of it if the mask is empty."""
    axes = set(range(mask.ndim))
    filled = [mask.any(axis=tuple(axes - {axis})) for axis in sorted(axes)]
    return tuple(slice(int(at.argmax()), len(at) - int(at[::-1].argmax())) for at in filled)


def sizes_of(window: Window) -> tuple[int, ...]:
    """Return a window's shape."""
    return tuple(side.stop - side.start for side in window)


def widened(window: Window, margins: int | tuple[int, ...], limits: Window) -> Window:
    """Return the window with a margin around it, as far as the limits allow."""
    each = np.broadcast_to(margins, len(window)).tolist()
    return tuple(
        slice(max(side.start - margin, limit.start), min(side.stop + margin, limit.stop))
        for side, margin, limit in zip(window, each, limits, strict=True)
    )


def seen_from(window: Window, outer: Window) -> Window:
    """Return the part of a window that lies in `outer`, counted from that one's corner."""
    return tuple(
        slice(*(min(max(at, limit.start), limit.stop) - limit.start for at in (s.start, s.stop)))
        for s, limit in zip(window, outer, strict=True)
    )
