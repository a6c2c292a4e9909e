"""From the hints' odds to the object's extent: cut the patches, learn its look, and cut again."""

import numpy as np

from hncseg.arrays import Floats, Mask
from hncseg.cuts.problem import Problem
from hncseg.flow.solver import Solver
from hncseg.image.object.patches import Patches
from hncseg.image.object.paths import attached, filled, flooded, parts
from hncseg.image.object.priors import Clues

# How often the look of the object is learnt from a cut. More rounds change little.
ROUNDS = 2
# After a round, the odds are this much of the hints' and this bias, and so much of the look where
# it is like the object's or unlike it. The second is what opens gaps between legs.
HINTS, BIAS, LIKE, UNLIKE = 0.65, -0.55, 1.1, 1.7
# Grey looks give weaker odds, which the same bias would outweigh.
GREY_BIAS = -0.1
# Levels beyond this are not told apart.
SURE = 30.0
# The sets of the chain that compete. One pays for a soft outline, for each side of the box that
# it falls short of by over SLACK of the half-width, and for the square of its β.
BETAS = np.linspace(-3, 3, 13)
SOFTNESS, SHORTFALL, SLACK = 3.5, 7.0, 0.2
# The odds are moved this far from even, so that the finer cut does not erode a doubtful set.
MARGIN = 0.2
# Without hints, it also pays for each factor of e by which it is under this share of the picture.
SMALLNESS, SMALL = 6.0, 0.06
# Without hints, a part with less than this share of the main one's area times odds is dropped.
MINOR = 0.4
# A hole of less than this share of the object is then filled.
HOLE = 0.15


def patch_odds(clues: Clues, connected: bool) -> Floats:
    """Return how far above its level each patch is at the β that gives the best set.

    If `connected`, a patch joins the object only with a path to a mark.
    """
    patches, marked = clues.patches, clues.inside > 0
    odds = prior = clues.odds()
    bias = GREY_BIAS if patches.survey.is_grey else BIAS
    for _ in range(ROUNDS):
        mask = _solver(clues, odds).cut_at(0.0)
        if connected:
            mask = attached(patches.graph, mask | marked, marked)
        if mask.all() or not mask.any():
            break
        look = patches.density(patches.areas * mask) - patches.density(patches.areas * ~mask)
        odds = HINTS * prior + np.where(look > 0, LIKE, UNLIKE) * look + bias
    levels = _solver(clues, odds).levels(-SURE, SURE).clip(-SURE, SURE)
    if connected:
        levels = flooded(patches.graph, levels, marked)
    odds = _best_beta(clues, levels) - levels
    odds += np.where(odds > 0, MARGIN, -MARGIN)
    return odds if marked.any() or clues.unboxed.any() else _one_whole(patches, odds)


def _one_whole(patches: Patches, odds: Floats) -> Floats:
    """Drop minor parts and fill small holes: what catches the eye is mostly of a piece."""
    part = parts(patches.graph, odds > 0)
    masses = np.bincount(part, patches.areas * np.maximum(odds, 0))
    odds = np.where(masses[part] < MINOR * masses.max(), -abs(odds), odds)
    on_frame = patches.sides.any(axis=0)  # counts as large, so that no corner is filled
    largest = HOLE * float(patches.areas @ (odds > 0))
    return filled(patches.graph, odds, patches.areas + on_frame, largest)


def _solver(clues: Clues, odds: Floats) -> Solver:
    patches = clues.patches
    weights = patches.weights
    problem = Problem.checked(patches.graph, clues.sources, clues.sinks, weights, -odds * weights)
    return problem.solver()


def _best_beta(clues: Clues, levels: Floats) -> float:
    """Choose among the chain's sets near β = 0; failing any, the nearest that splits."""
    betas = [float(beta) for beta in BETAS if levels.min() < beta <= levels.max()]
    if betas:
        return min(betas, key=lambda beta: beta**2 + _flaws(clues, levels < beta))
    distinct = np.unique(levels)
    between = (distinct[:-1] + distinct[1:]) / 2
    return float(min(between, key=abs, default=0.0))


def _flaws(clues: Clues, mask: Mask) -> float:
    patches = clues.patches
    flaws = SOFTNESS * np.log(patches.graph.cut(mask) / patches.borders.cut(mask))
    if clues.unboxed.any():
        offsets = clues.offsets[mask]
        reach = np.concatenate([-offsets.min(axis=0), offsets.max(axis=0)])
        flaws += SHORTFALL * np.maximum(1 - SLACK - reach, 0).sum()
    elif not clues.inside.any():
        flaws += SMALLNESS * max(float(np.log(SMALL / (patches.areas @ mask))), 0)
    return float(flaws)
