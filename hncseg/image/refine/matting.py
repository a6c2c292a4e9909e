"""Closed-form matting (Levin, Lischinski and Weiss 2008) on a band of cells.

In each 3×3 window, opacity is taken to be a linear function of colour. The system is solved by
conjugate gradients from a good start, so no factorisation is needed.
"""

import numpy as np

from hncseg.arrays import Array, Floats, Integers, Mask
from hncseg.jit import kernel, step

FLATNESS = 1e-6  # added to each window's variance of colour, about what rounding to bytes leaves


def matted(
    nodes: Mask, colours: Floats, start: Floats, sides: Floats, pulls: Floats, rounds: int
) -> Floats:
    """Return the opacity of each of the `nodes`, which stay two cells clear of the array's edge.

    Each node has three `colours`, and is drawn to its side by its pull. A node whose pull is
    infinite stays at its `start`, and every other one must have all nodes within two cells.
    """
    numbers, cells, width = np.zeros(nodes.size, np.uint32), np.flatnonzero(nodes), nodes.shape[1]
    numbers[cells] = np.arange(len(cells))
    free = np.flatnonzero(pulls < np.inf).astype(np.uint32)
    # The nodes of a row are numbered in order, so five numbers name a free node's 25 neighbours.
    firsts = np.stack([numbers[cells[free] + down * width - 2] for down in range(-2, 3)], axis=1)
    couplings = np.zeros((len(free), 25), np.float32)
    _couple(np.ascontiguousarray(colours, np.float32), firsts, couplings, np.zeros((len(cells), 9)))
    opacity = start.astype(np.float32)
    scratch = np.zeros((4, len(cells)), np.float32)
    scratch[0, : len(free)] = pulls[free] * (sides - start)[free]
    _solve(firsts, couplings, pulls[free].astype(np.float32), opacity, scratch, rounds)
    return opacity.clip(0, 1)


@kernel
def _couple(colours: Floats, firsts: Integers, couplings: Floats, windows: Floats) -> None:
    """Add up each free node's row of the matting Laplacian, over the nine windows that hold it."""
    for row in range(len(firsts)):
        around, own = firsts[row], firsts[row, 2] + 2
        for top in range(3):
            for left in range(3):
                window = windows[around[top + 1] + left + 1]
                if window[3] == 0:
                    _describe(colours, around, top, left, window)
                r, g, b = (
                    colours[own, 0] - window[0],
                    colours[own, 1] - window[1],
                    colours[own, 2] - window[2],
                )
                x = window[3] * r + window[4] * g + window[5] * b
                y = window[4] * r + window[6] * g + window[7] * b
                z = window[5] * r + window[7] * g + window[8] * b
                base = 1 - x * window[0] - y * window[1] - z * window[2]
                for down in range(top, top + 3):
                    for across in range(left, left + 3):
                        other = colours[around[down] + across]
                        likeness = base + x * other[0] + y * other[1] + z * other[2]
                        couplings[row, 5 * down + across] -= likeness / 9
        couplings[row, 12] += 9


@step
def _describe(colours: Floats, around: Array, top: int, left: int, window: Floats) -> None:
    """Store a window's mean colour, and the upper triangle of its inverse covariance."""
    r = g = b = rr = rg = rb = gg = gb = bb = 0.0
    for down in range(top, top + 3):
        for across in range(left, left + 3):
            at = around[down] + across
            x, y, z = (
                np.float64(colours[at, 0]),
                np.float64(colours[at, 1]),
                np.float64(colours[at, 2]),
            )
            r, g, b = r + x / 9, g + y / 9, b + z / 9
            rr, rg, rb, gg, gb, bb = (
                rr + x * x,
                rg + x * y,
                rb + x * z,
                gg + y * y,
                gb + y * z,
                bb + z * z,
            )
    rr, gg, bb = rr / 9 - r * r + FLATNESS, gg / 9 - g * g + FLATNESS, bb / 9 - b * b + FLATNESS
    rg, rb, gb = rg / 9 - r * g, rb / 9 - r * b, gb / 9 - g * b
    first, second, third = gg * bb - gb * gb, rb * gb - rg * bb, rg * gb - rb * gg
    size = rr * first + rg * second + rb * third
    window[0], window[1], window[2] = r, g, b
    window[3], window[4], window[5] = first / size, second / size, third / size
    window[6], window[7] = (rr * bb - rb * rb) / size, (rg * rb - rr * gb) / size
    window[8] = (rr * gg - rg * rg) / size


@kernel
def _solve(
    firsts: Integers,
    couplings: Floats,
    pulls: Floats,
    opacity: Floats,
    scratch: Floats,
    rounds: int,
) -> None:
    """Conjugate gradients, scaled by the diagonal. `rest` starts as the pulls' force."""
    rest, change, inverse, direction = scratch[0], scratch[1], scratch[2], scratch[3]
    size = 0.0
    for row in range(len(firsts)):
        rest[row] -= _applied(firsts, couplings, row, opacity)
        inverse[row] = 1 / (couplings[row, 12] + pulls[row] + 1e-6)
        direction[firsts[row, 2] + 2] = rest[row] * inverse[row]
        size += rest[row] ** 2 * inverse[row]
    for _ in range(rounds):
        bend, earlier, size = 0.0, size, 0.0
        for row in range(len(firsts)):
            own = direction[firsts[row, 2] + 2]
            change[row] = _applied(firsts, couplings, row, direction) + pulls[row] * own
            bend += own * change[row]
        if bend <= 1e-12:
            return
        length = np.float32(earlier / bend)
        for row in range(len(firsts)):
            opacity[firsts[row, 2] + 2] += length * direction[firsts[row, 2] + 2]
            rest[row] -= length * change[row]
            size += rest[row] ** 2 * inverse[row]
        carried = np.float32(size / earlier)
        for row in range(len(firsts)):
            node = firsts[row, 2] + 2
            direction[node] = rest[row] * inverse[row] + carried * direction[node]


@step
def _applied(firsts: Integers, couplings: Floats, row: int, values: Floats) -> float:
    """Five sums that do not wait for each other."""
    a = b = c = d = e = np.float32(0)
    for down in range(5):
        at = np.uint64(firsts[row, down])
        a += couplings[row, 5 * down] * values[at]
        b += couplings[row, 5 * down + 1] * values[at + np.uint64(1)]
        c += couplings[row, 5 * down + 2] * values[at + np.uint64(2)]
        d += couplings[row, 5 * down + 3] * values[at + np.uint64(3)]
        e += couplings[row, 5 * down + 4] * values[at + np.uint64(4)]
    return a + b + c + d + e  # type: ignore[return-value]
