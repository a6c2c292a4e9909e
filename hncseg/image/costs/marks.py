"""What clicks and strokes add to the odds.

The MONOTONE_CUES can only fall when a background mark is added, and the rest do not
change. The fit keeps every weight from those cues on positive.
"""

import numpy as np

from hncseg.arrays import Floats, Mask
from hncseg.image.costs.detail import detailed_odds
from hncseg.image.costs.enclosure import context_of
from hncseg.image.costs.meanfield import Cues, belief, infer, weights_of
from hncseg.image.features.appearance import Appearance
from hncseg.image.grid.paths import between, flooded, geodesic, geodesic_on_grid
from hncseg.image.hints import Marks

MONOTONE_CUES = ("near object", "like object", "far from background", "unlike background")
# How far the prior gives way: to a background mark on what it was sure of, and for each superpixel
# that such marks touch, since whoever draws strokes has said more than it knows.
REBUTTAL, STROKE_DOUBT = 12.0, 0.06
FAR = 100.0  # typical steps, beyond which distances are not told apart


def mark_odds(appearance: Appearance, marks: Marks, prior: Floats) -> Floats:
    """Return the log odds of each cell, given the superpixels' `prior` odds without any strokes."""
    seeds = np.stack(marks.seeds(appearance.grid))
    efforts = efforts_from(appearance, seeds)
    shares = appearance.superpixels.sums(seeds).T
    cues = mark_cues(appearance, prior, shares, efforts, boxed=marks.box is not None)
    odds = infer(weights_of("marks"), cues, context_of(appearance, None))[-1]
    odds = bounded(odds, appearance, prior, shares)
    if marks.inside is None:
        return appearance.superpixels.spread(odds)
    return detailed_odds(appearance, odds, efforts)


def bounded(odds: Floats, appearance: Appearance, prior: Floats, shares: Floats) -> Floats:
    """Keep the odds from falling below the prior, but where background marks speak against it.

    So a click on the object takes nothing away, nor does one on what was background already.
    """
    outside = np.minimum(3 * shares[1], 1)
    disputed = np.maximum(_joined(appearance, prior, outside) - 1 / 3, 0)
    floor = prior - REBUTTAL * disputed - STROKE_DOUBT * outside.sum()
    return np.maximum(odds if shares[0].any() else np.minimum(odds, prior), floor)


def efforts_from(appearance: Appearance, seeds: Mask) -> Floats:
    """Return the log of each cell's geodesic distance from each set of seeds."""
    starts = ~seeds * np.float32(3 * FAR)
    return np.log(geodesic_on_grid(appearance.cell_barriers, starts, 2 * seeds.ndim - 1) + 0.3)


def mark_cues(
    appearance: Appearance, prior: Floats, shares: Floats, efforts: Floats, *, boxed: bool
) -> Cues:
    """Return the cues by name, from each superpixel's `shares` of object and background cells."""
    inside, outside = held = np.minimum(shares, 1)
    with np.errstate(divide="ignore"):
        doubts = -np.log(held)  # a superpixel with a small share in a mark is further from it
    side = len(inside) ** (-1 / len(appearance.grid.shape))
    metrics = [(appearance.distances, side), *((graph, 2.0) for graph in appearance.barriers)]
    to_inside, to_outside = (
        [geodesic(graph, unit * doubt) for graph, unit in metrics] for doubt in doubts
    )
    # What lies behind a background mark, seen from the object's marks, is hardly object.
    straight = np.minimum(to_inside[0], 2)
    beyond = straight + side * doubts[1]
    detours = geodesic(appearance.distances, beyond) - geodesic(appearance.distances, straight)
    nearest = np.full(len(inside), beyond.min())

    beliefs = belief(prior)
    samples = np.column_stack([held.T / (appearance.areas * len(inside) + 0.1)[:, None], beliefs])
    alike = appearance.affinities.means(samples.astype(np.float32)).T.clip(0)
    like_inside, like_outside = np.log1p(alike[:2] * 1000) / 2
    joined_inside, joined_outside = (2 * _joined(appearance, prior, each) for each in held)

    def logs(distances: list[Floats], units: list[float]) -> Floats:
        steps = np.transpose(distances) / units
        return np.log(1 / (1 / (steps + 0.4) + 1 / FAR))

    pooled = appearance.superpixels.means(efforts).T
    units, ones = [unit for _, unit in metrics], np.ones(len(inside))
    cues = {
        "prior": np.column_stack([beliefs, prior.clip(-6, 6) / 3, alike[2]]),
        "hints": ones[:, None]
        * [boxed, inside.max(), np.log1p(inside.sum()), beliefs @ appearance.areas],
        "near object": np.column_stack([-logs(to_inside, units), -pooled[0], inside]),
        "like object": np.column_stack([like_inside, joined_inside, ones * joined_inside.max()]),
        "far from background": np.column_stack(
            [logs([*to_outside, detours, nearest], [*units, side / 2, side]), pooled[1], -outside]
        ),
        "unlike background": -np.column_stack(
            [like_outside, joined_outside, ones * np.log1p(outside.sum()) / 2]
        ),
    }
    return appearance.cues | {name: values.astype(np.float32) for name, values in cues.items()}


def _joined(appearance: Appearance, prior: Floats, held: Floats) -> Floats:
    """Return how surely the prior joins each superpixel to a mark: its best path's least belief."""
    beliefs = belief(prior)
    return -flooded(between(appearance.distances, -beliefs), -beliefs * held)
