"""How likely a mask is to be right: the IoU that masks with the same signs have with the truth."""

import math

import numpy as np

from hncseg.arrays import Mask
from hncseg.image.costs.meanfield import belief
from hncseg.image.features.combining import log_odds
from hncseg.image.grid.neighborhood import border_share
from hncseg.image.hints import Marks
from hncseg.image.modes.odds_chain import OddsChain
from hncseg.image.weights import fitted


def confidence(chain: OddsChain, mask: Mask, marks: Marks, model: str | None) -> float:
    """Return a number from 0 to 1. The odds of a pretrained `model` have weights of their own."""
    weights = fitted("network confidence" if model else "confidence")
    return float(belief(log_odds(weights, confidence_cues(chain, mask, marks))))


def confidence_cues(chain: OddsChain, mask: Mask, marks: Marks) -> dict[str, float]:
    """Return what the odds themselves expect, how sharp the outline is, and the kind of hints."""
    graph, odds = chain.problem.graph, chain.odds
    # Parts that were left out for want of a mark are no doubt about this one.
    beliefs = belief(odds) * (mask | (odds < 0) | (not chain.connected))
    slack, area = mask.size / 1000, np.count_nonzero(mask)  # so that an empty mask can be sure
    doubt = float(abs(beliefs - mask).sum()) / (area + slack)
    crossed = mask.take(graph.u) != mask.take(graph.v)
    softness = graph.weights[crossed].mean() / graph.weights.mean() if crossed.any() else 0
    return {
        "doubt": math.log(doubt + 0.01),
        "softness": float(softness),
        "area": math.log((area + slack) / mask.size),
        "box": float(marks.box is not None),
        "clicked": float(chain.connected),
    }


def cut_confidence(nc: float | None, mask: Mask, marks: Marks) -> float:
    """Return the same for a cut without costs. A mask without an outline has no `nc`."""
    if nc is None:
        return 0.0
    return float(belief(log_odds(fitted("cut confidence"), cut_cues(nc, mask, marks))))


def cut_cues(nc: float, mask: Mask, marks: Marks) -> dict[str, float]:
    """Return how cheap the outline is, how much it holds, how much of the border, and the hints."""
    return {
        "nc": math.log(nc * mask.size ** (1 / mask.ndim) + 1e-3),
        "area": math.log(mask.mean() + 1e-3),
        "border": border_share(mask),
        "box": float(marks.box is not None),
    }
