"""From a picture and hints to the object's mask."""

import numpy as np

from hncseg.arrays import Floats
from hncseg.cuts.criteria import normalized_cut
from hncseg.image.hints import OBJECT, Hints
from hncseg.image.node_weights import pixel_weights
from hncseg.image.object.blending import blended
from hncseg.image.object.blocks import Blocks, Window
from hncseg.image.object.colors import Colors
from hncseg.image.object.draft import BETA_RANGE, Draft
from hncseg.image.object.extent import patch_odds
from hncseg.image.object.patches import Patches
from hncseg.image.object.priors import Clues
from hncseg.image.object.survey import Survey
from hncseg.image.picture import Picture
from hncseg.image.result import NOTHING_TO_SPLIT, Segmentation
from hncseg.options import Goal, GraphOptions, Settings

# Blocks of the working grid, by dimension: thin parts against time.
WORKING_BLOCKS = {2: 32_000, 3: 130_000}
# Around a box, this share of its mean side is taken in, to learn the background from.
BOX_MARGIN = 0.25
HALF_SURE, SPREAD, REACH, STRIDE = 3.0, 0.7, 1, 2


def find_object(picture: Picture, hints: Hints, settings: Settings) -> Segmentation:
    """Return the mask of the object that the hints point to, or that stands out."""
    return ObjectFinder(picture, settings.graph).find(hints, settings.goal)


class ObjectFinder:
    """Holds what does not depend on the hints, for those who try many on one picture."""

    def __init__(self, picture: Picture, options: GraphOptions) -> None:
        self.picture, self.options = picture, options
        self.colors = Colors.of(picture, options.features)
        chosen = options.node_weights
        by_degree = isinstance(chosen, str) and chosen == "degree"
        self._pixel_weights = (
            None if chosen is None or by_degree else pixel_weights(picture, chosen)
        )
        self._patches: dict[Blocks, Patches] = {}

    def find(self, hints: Hints, goal: Goal) -> Segmentation:
        """Return the mask for these hints."""
        draft, beta = self.draft(hints), goal.beta or 0.0
        nc = normalized_cut(draft.survey.graph, draft.coarse(beta))
        shape = draft.survey.blocks.shape
        return Segmentation(draft.mask(beta), shape, nc=nc, beta=beta, notes=draft.notes)

    def draft(self, hints: Hints) -> Draft:
        """Return the cut on the working grid, which gives the mask for any β."""
        shape = self.picture.shape
        marks, box = hints.marks(shape), hints.box_slices(shape)
        window = _widened(box, BOX_MARGIN, shape)
        blocks = Blocks.about(WORKING_BLOCKS[len(shape)], window, self.picture.spacing)
        survey = Survey.of(self.colors, blocks, self.options, self._pixel_weights)
        block_marks = blocks.unions(marks, np.arange(blocks.count))
        if not np.ptp(survey.tones, axis=0).any():
            odds = np.full(blocks.count, -1e9)
            return Draft(survey, marks, block_marks, odds, False, (NOTHING_TO_SPLIT,))
        patches = Patches.of(survey)
        connected = hints.box is None and bool((block_marks & OBJECT).any())
        odds = patch_odds(Clues.of(patches, block_marks, box), connected)
        return Draft(survey, marks, block_marks, _on_blocks(patches, odds), connected)


def _on_blocks(patches: Patches, odds: Floats) -> Floats:
    blocks = patches.survey.blocks
    odds = BETA_RANGE[1] * odds / (abs(odds) + HALF_SURE)
    guide = (patches.shades / SPREAD).take(patches.member, 0).reshape(*blocks.shape, -1)
    places = np.indices(blocks.shape, np.float32).reshape(len(blocks.shape), -1)
    painted = odds.take(patches.member).reshape(blocks.shape)
    return blended(painted, guide, places, patches.survey.shades / SPREAD, REACH, STRIDE)


def _widened(window: Window, share: float, shape: tuple[int, ...]) -> Window:
    sides = [side.stop - side.start for side in window]
    margin = int(share * np.prod(sides, dtype=float) ** (1 / len(sides))) + 1
    return tuple(
        slice(max(side.start - margin, 0), min(side.stop + margin, size))
        for side, size in zip(window, shape, strict=True)
    )
