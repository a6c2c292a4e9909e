"""The object that a box, or the picture's own border, encloses.

It is hard to reach from the sides, unlike what lies along them, and like the middle. The cues are
the same for both, but not their weights: an object fills its box, and may cross the border.
"""

import numpy as np

from hncseg.arrays import Floats
from hncseg.image.costs.meanfield import Context, Cues, infer, weights_of
from hncseg.image.features.appearance import Appearance
from hncseg.image.grid.paths import flooded, geodesic
from hncseg.image.grid.window import Window


def enclosure_odds(appearance: Appearance, box: Window | None) -> Floats:
    """Return the log odds of each superpixel, from the box if there is one."""
    context = context_of(appearance, box)
    weights = weights_of("saliency" if box is None else "box")
    return infer(weights, enclosure_cues(appearance, context, box), context)[-1]


def context_of(appearance: Appearance, box: Window | None) -> Context:
    """Return the superpixels as the box, or else the window, sees them."""
    near, far = np.transpose([(side.start, side.stop) for side in box or appearance.grid.window])
    offsets = (2 * appearance.centres - near - far) / (far - near)
    return Context(appearance.affinities, offsets.astype(np.float32))


def enclosure_cues(appearance: Appearance, context: Context, box: Window | None) -> Cues:
    """Return the cues by name. Values for the sides are sorted, so that no side is special."""
    areas, offsets, grid = appearance.areas, context.offsets, appearance.grid
    extents = np.array([side.stop - side.start for side in box or grid.window])
    halves = extents / 2 * appearance.superpixels.shape / grid.sizes
    depths = np.hstack([(1 - offsets) * halves, (1 + offsets) * halves])  # in superpixels
    along = np.clip(1.5 - depths, 0, 1)
    within = np.clip(depths.min(axis=1) + 0.5, 1e-6, 1)
    reaches = np.sort(abs(offsets), axis=1).clip(0, 2)[:, [0, -1]]
    radii = np.sqrt(2 * np.square(offsets).mean(axis=1)).clip(0, 2)
    cues = {
        "place": np.column_stack([reaches, radii, within, along.max(axis=1)]),
        "seclusion": _seclusion(appearance, depths, areas * within / (areas @ within)),
        "likeness": _likeness(context, np.column_stack([along, np.exp(-3 * radii**2)])),
        "layers": _layers(appearance),
    }
    return appearance.cues | {name: values.astype(np.float32) for name, values in cues.items()}


def _seclusion(appearance: Appearance, depths: Floats, shares: Floats) -> Floats:
    """Return how hard it is to get to each superpixel from the sides, also against the mean."""
    starts = np.where(depths < 3, 4 * np.maximum(depths - 0.75, 0), np.inf).T
    efforts = [
        np.sort([geodesic(graph, start) for start in starts], axis=0)[[0, 1, -1]]
        for graph in appearance.barriers
    ]
    efforts.append(flooded(appearance.barriers[0], starts.min(axis=0))[None])
    each = np.concatenate(efforts).clip(max=1e3).T
    least = np.transpose([effort[0] for effort in efforts]).clip(max=1e3)
    return np.hstack([np.log(each / (shares @ each + 1e-6) + 0.15), np.log1p(least) / 2])


def _likeness(context: Context, samples: Floats) -> Floats:
    """Return how much of what is alike lies along each side or in the middle, and its scatter."""
    affinities, offsets = context
    samples = samples / (affinities.areas @ samples + 1e-9)
    columns = np.column_stack([samples, offsets, np.square(offsets).sum(axis=1)])
    shares, means, squares = np.split(
        affinities.means(columns.astype(np.float32)), [samples.shape[1], -1], axis=-1
    )
    shares = np.maximum(shares, 0)
    sides = np.sort(shares[..., :-1], axis=-1)[..., [-1, -2, 1]]
    off_centre = np.square(means).sum(axis=-1, keepdims=True)
    parts = (
        np.log(sides + 0.03) / 2,
        np.log(shares[..., -1:] + 0.03),
        off_centre,
        squares - off_centre,
    )
    return np.hstack(tuple(np.concatenate(parts, axis=-1)))


def _layers(appearance: Appearance) -> Floats:
    """Return how unlike each superpixel is to the ends of its rows. Skies and shores run across."""
    shape = appearance.superpixels.shape
    colours = appearance.contrasts.reshape(*shape, -1)
    gaps = [
        [np.linalg.norm(colours - colours.take([end], axis), axis=-1).ravel() for end in (0, -1)]
        for axis in range(len(shape))
    ]
    by_axis = np.sort(np.sort(gaps, axis=1), axis=0)[[0, -1]]
    return np.log1p(by_axis.reshape(4, -1).T)
