"""Combine cues into odds, and let alike superpixels correct each other: a few rounds of mean field.

These functions take the arrays of NumPy or of JAX, so the fit differentiates the code that runs.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from hncseg.arrays import Floats
from hncseg.image.features.affinities import Affinities
from hncseg.image.weights import fitted

type Cues = dict[str, Floats]
type Weights = Mapping[str, Floats]


class Context(NamedTuple):
    """What the rounds know of a picture. Each array has a row a superpixel.

    Attributes
    ----------
    affinities
        How much each superpixel heeds each other one.
    offsets
        The place in the box, or else in the picture, from −1 to 1 along each axis.
    """

    affinities: Affinities
    offsets: Floats


@cache
def weights_of(model: str) -> Weights:
    """Return a fitted model's weights."""
    return {name: np.array(values, np.float32) for name, values in fitted(model).items()}


def infer(weights: Weights, cues: Cues, context: Context | None = None) -> list[Floats]:
    """Return each row's log odds from its own cues and, with a context, after each round.

    Half of the hidden units are convex and half concave. So if the weights from a cue on are
    positive, the odds rise with that cue, yet in any shape.
    """
    xp: Any = weights["bias"].__array_namespace__()
    bends = (1 - 2 * (xp.arange(len(weights["bias"])) % 2)).astype(xp.float32)

    def output(hidden: Floats, step: int) -> Floats:
        active = xp.maximum(hidden * bends, 0)
        return active @ (bends[:, None] * weights["output"][step]) + weights["output bias"][step]

    rows = xp.concatenate(list(cues.values()), axis=1)
    hidden = rows @ xp.concatenate([weights[name] for name in cues]) + weights["bias"]
    states = [output(hidden, 0)]
    if context is None:
        return [states[0][:, 0]]
    for step in range(len(weights["alike"])):
        beliefs = belief(states[-1])
        heard = xp.concatenate([*_logit(context.affinities.means(beliefs), xp), 2 * beliefs - 1], 1)
        change = heard @ weights["alike"][step] + weights["round bias"][step]
        if "shape" in weights:
            change += _shape(beliefs[:, 0], context, xp) @ weights["shape"][step]
        states.append(states[-1] / 2 + output(hidden + change, step + 1))
    return [state[:, 0] for state in states]


def belief(log_odds: Floats) -> Floats:
    """Return the probability that has these log odds."""
    xp: Any = log_odds.__array_namespace__()
    return (1 + xp.tanh(log_odds / 2)) / 2


def _logit(shares: Floats, xp: Any) -> Floats:
    return xp.atanh(0.96 * (2 * shares.clip(0, 1) - 1))


def _shape(beliefs: Floats, context: Context, xp: Any) -> Floats:
    """Return the object's size, each place's distance from its middle, and its reach that way."""
    areas, offsets = context.affinities.areas, context.offsets
    masses = areas * beliefs
    size = masses.sum() + 1e-3
    squares = ((offsets - masses @ offsets / size) ** 2).sum(axis=1)
    toward = xp.exp(-8 * (1 - xp.concatenate([offsets, -offsets], axis=1)) ** 2)
    reach = (masses @ toward) / (areas @ toward + 1e-9)
    return xp.stack(
        [
            xp.log(size + 0.02) + xp.ones_like(areas),
            xp.log(squares / (masses @ squares / size + 1e-3) + 0.5),
            toward @ xp.log(5 * reach + 0.1),
        ],
        axis=1,
    )
