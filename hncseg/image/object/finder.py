"""From a picture and hints to the object's mask."""

import math

from hncseg.arrays import Integers
from hncseg.cuts.criteria import normalized_cut
from hncseg.image.features.node_weights import pixel_weights
from hncseg.image.grid.memory import require_memory
from hncseg.image.hints import BACKGROUND, OBJECT, Hints
from hncseg.image.object.alternatives import distinct_betas
from hncseg.image.object.blocks import Blocks, Window, bounds, whole
from hncseg.image.object.colors import Colors
from hncseg.image.object.draft import BETA_RANGE, Draft, squeezed
from hncseg.image.object.extent import patch_odds
from hncseg.image.object.field import Field
from hncseg.image.object.palette import color_odds
from hncseg.image.object.patches import PATCHES, Patches
from hncseg.image.object.priors import Clues
from hncseg.image.object.survey import Survey
from hncseg.image.picture import Picture
from hncseg.image.result import NOTHING_TO_SPLIT, Segmentation
from hncseg.options import GraphOptions, ObjectGoal, Settings

# Blocks of the working grid, by dimension: thin parts against time.
WORKING_BLOCKS = {2: 32_000, 3: 130_000}
# An object that was pointed at is the same in light and in shade, so hue decides. One that must
# catch the eye by itself often does so by its lightness. See `Survey.evenness`.
POINTED_AT, EYE_CATCHING = 1.0, 0.55
# Around a box, this share of its mean side is taken in, to learn the background from.
BOX_MARGIN = 0.25
# A marked object is sought again with this margin around it, if that leaves under this share of
# the window: small objects need smaller patches. The margin is at least so many pixels.
ZOOM_MARGIN, ZOOM_SHARE, LEAST_MARGIN = 1.0, 0.15, 12
# If it had this many patches' area, a closer look that keeps under this share of it has only
# found a detail.
RESOLVED, KEPT_SHARE = 4, 0.3
# How much a block's own colour counts beside its patch's odds: fine detail against speckle.
BLOCK_COLOR = 0.6
# Odds stay strictly inside the range of β, so that its ends reach every block.
SUREST = 0.99 * BETA_RANGE[1]

NOTHING_STANDS_OUT = "Nothing stands out: mark the object with --fg, or raise --beta."


def find_object(picture: Picture, hints: Hints, settings: Settings) -> Segmentation:
    """Return the mask of the object that the hints point to, or that stands out."""
    assert isinstance(settings.goal, ObjectGoal)
    if settings.goal.exact:
        require_memory(picture.shape, settings.graph.neighbors)
    return ObjectFinder(picture, settings.graph).find(hints, settings.goal)


class ObjectFinder:
    """Holds what does not depend on the hints, for those who try many on one picture."""

    def __init__(self, picture: Picture, options: GraphOptions) -> None:
        self._picture, self._options = picture, options
        self._colors = Colors.of(picture, options.features)
        weights = options.node_weights
        if isinstance(weights, str) and weights == "degree":
            weights = None  # degrees belong to a grid, not to the pixels
        self._pixel_weights = None if weights is None else pixel_weights(picture, weights)
        valid = self._colors.valid
        self._visible = whole(valid.shape) if valid.all() or not valid.any() else bounds(valid)
        self._latest: Patches | None = None

    def find(self, hints: Hints, goal: ObjectGoal) -> Segmentation:
        """Return the mask for these hints, with the alternatives that the goal asks for."""
        rough, beta = self.draft(hints), goal.beta or 0.0
        draft = rough.on_pixels() if goal.exact else rough
        mask, notes, betas = draft.mask(beta), [], []
        if draft.odds is None:
            notes.append(NOTHING_TO_SPLIT)
        elif not draft.coarse(beta).any():
            notes.append(NOTHING_STANDS_OUT)
        if goal.alternatives:
            betas = distinct_betas(rough.coarse_levels, beta, goal.alternatives)
            if len(betas) < goal.alternatives:
                notes.append(f"Only {len(betas)} of {goal.alternatives} alternatives are distinct.")
        return Segmentation(
            mask,
            draft.survey.blocks.shape,
            nc=normalized_cut(draft.survey.graph, draft.coarse(beta)),
            beta=beta,
            alternatives=tuple((other, draft.mask(other)) for other in betas),
            notes=tuple(notes),
        )

    def draft(self, hints: Hints) -> Draft:
        """Return the cut on the working grid, which gives the mask for any β."""
        shape = self._picture.shape
        marks = hints.marks(shape)
        if hints.box is not None:
            box = hints.box_slices(shape)
            window = _widened(box, BOX_MARGIN, whole(shape))
            if box != window:
                return self._drafted(self._patches(window), marks, box)
        if (marks == OBJECT).any():
            return self._marked(marks)
        return self._unmarked(marks)

    def _unmarked(self, marks: Integers) -> Draft:
        """Draft a field of objects if the picture is one, and else the object that stands out."""
        survey = self._survey(self._visible, EYE_CATCHING)
        field = Field.find(survey)
        if field is not None:
            block_marks = field.survey.blocks.unions(marks)
            odds = field.odds(refused=block_marks == BACKGROUND)
            if (odds > 0).any():
                return Draft(field.survey, marks, block_marks, squeezed(odds))
        return self._drafted(Patches(survey), marks, None)

    def _marked(self, marks: Integers) -> Draft:
        """Draft the marked object in the whole picture, and closer up while it is small."""
        draft = self._drafted(self._patches(self._visible), marks, None)
        while draft.odds is not None and draft.coarse().any():
            blocks = draft.survey.blocks
            closer = _widened(blocks.pixels_of(bounds(draft.coarse())), ZOOM_MARGIN, blocks.window)
            if _volume(closer) > ZOOM_SHARE * _volume(blocks.window):
                break
            zoomed = self._drafted(Patches(self._survey(closer, POINTED_AT)), marks, None)
            resolved = draft.coarse().mean() * PATCHES > RESOLVED
            if zoomed.odds is None or (resolved and zoomed.area < KEPT_SHARE * draft.area):
                break
            draft = zoomed
        return draft

    def _drafted(self, patches: Patches, marks: Integers, box: Window | None) -> Draft:
        survey = patches.survey
        block_marks = survey.blocks.unions(marks)
        if survey.is_flat:
            return Draft(survey, marks, block_marks, None)
        connected = box is None and bool((block_marks & OBJECT).any())
        odds = patch_odds(Clues.of(patches, block_marks, box or survey.blocks.window), connected)
        chosen, odds = odds > 0, squeezed(odds).take(patches.member)
        # One block's colour proves too little in grey, or if no hint vouches for the object.
        if (connected or box is not None) and not survey.is_grey:
            odds += BLOCK_COLOR * color_odds(patches, chosen)
        draft = Draft(survey, marks, block_marks, odds.clip(-SUREST, SUREST), connected)
        return draft if draft.coarse().any() else draft.at_first_set()

    def _survey(self, window: Window, evenness: float) -> Survey:
        blocks = Blocks.about(WORKING_BLOCKS[len(window)], window, self._picture.spacing)
        return Survey.of(self._colors, blocks, self._options, self._pixel_weights, evenness)

    def _patches(self, window: Window) -> Patches:
        """Return the window's patches, which are kept for as long as the window stays."""
        if self._latest is None or self._latest.survey.blocks.window != window:
            self._latest = Patches(self._survey(window, POINTED_AT))
        return self._latest


def _volume(window: Window) -> int:
    return math.prod(side.stop - side.start for side in window)


def _widened(window: Window, share: float, limits: Window) -> Window:
    margin = max(int(share * _volume(window) ** (1 / len(window))), LEAST_MARGIN)
    return tuple(
        slice(max(side.start - margin, limit.start), min(side.stop + margin, limit.stop))
        for side, limit in zip(window, limits, strict=True)
    )
