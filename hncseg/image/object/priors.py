"""What the hints say of each patch before any cut, as log odds that it is object.

Each rule adds up a few cues with weights that were tuned together.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hncseg.arrays import Floats, Integers, Mask
from hncseg.image.hints import BACKGROUND, OBJECT
from hncseg.image.object.blocks import Window
from hncseg.image.object.patches import Patches
from hncseg.image.object.paths import geodesic

# Added to efforts and distances before their ratio is taken, so that seeds are not infinitely sure.
NEAR_EFFORT, NEAR_DISTANCE = 0.6, 0.03

# From marks. The frame is a weaker sign of background than a mark, as if this much further away.
FRAME_DISTANCE = 0.15
MARK_BIAS, BARE_BIAS, FEW_BIAS = -0.7, 0.0, 0.0
EFFORT_TO_MARKS, EFFORT_TO_FRAME, DISTANCE_TO_MARKS = 0.55, 0.3, 0.7
LOOK_OF_OBJECT, LOOK_OF_BACKGROUND, LOOK_OF_FRAME = 0.6, 0.7, 0.55
LOOK_NEARBY, NEARBY_POWER, FEW_PATCHES, OWN_SIDE = 0.6, 4.0, 4.0, 0.5

# From a box. Marks beside it count for this share of what they would alone.
BOX_BIAS, BOX_EFFORT, BOX_LOOK, BOX_MARKS = -0.8, 1.5, 1.0, 0.5

# Without either. The odds are scaled to this spread about this mean.
SALIENT_EFFORT, SALIENT_LOOK, SALIENT_TEXTURE = 1.1, 0.9, 0.3
SALIENT_SPREAD, SALIENT_MEAN, SALIENT_RARE, SALIENT_FRAME, SALIENT_OWN = 1.8, -0.7, 0.5, 1.0, 0.1
# How fast the belief that the object is in the middle fades towards the box or the frame.
CENTRALITY = 2.4


@dataclass(frozen=True, eq=False)
class Clues:
    """The hints, as the area of each patch that is marked `inside`, `outside` or beyond the box."""

    patches: Patches
    inside: Floats
    outside: Floats
    beyond: Floats
    box: Window

    @classmethod
    def of(cls, patches: Patches, marks: Integers, box: Window) -> Self:
        """Take the union of the marks in each block, and the box in pixels."""
        blocks = patches.survey.blocks
        within = np.zeros(blocks.shape, bool)
        within[blocks.within(box)] = True
        within = within.ravel()
        inside, outside = marks & OBJECT > 0, (marks & BACKGROUND > 0) & within
        return cls(patches, *map(patches.shares, (inside, outside, ~within)), box)

    @property
    def sources(self) -> Mask:
        """The patches that are held in the object."""
        return (self.inside > 0) & (self.outside == 0)

    @property
    def sinks(self) -> Mask:
        """The patches that are held out of it."""
        return ((self.outside > 0) | self.unboxed) & (self.inside == 0)

    @property
    def unboxed(self) -> Mask:
        """The patches that lie mostly beyond the box."""
        return self.beyond > self.patches.areas / 2

    @property
    def offsets(self) -> Floats:
        """Each patch's place along each axis of the box, from −1 to 1."""
        near, far = np.transpose([(side.start, side.stop) for side in self.box])
        return (2 * self.patches.centres - near - far) / (far - near)

    def odds(self) -> Floats:
        """Return the log odds of each patch, by the rule that suits the hints."""
        if self.unboxed.any():
            return self._boxed() + (BOX_MARKS * self._marked() if self.inside.any() else 0)
        return self._marked() if self.inside.any() else self._salient()

    def _marked(self) -> Floats:
        """The object is near its marks, easily reached from them, and looks like them."""
        patches, frame = self.patches, self.patches.sides.sum(axis=0)
        to_inside, to_frame = self._effort(self.inside > 0), self._effort(frame > 0)
        to_outside = self._effort(self.outside > 0) if self.outside.any() else to_frame
        odds = MARK_BIAS + EFFORT_TO_MARKS * np.log(to_outside / to_inside)
        odds += EFFORT_TO_FRAME * np.log(to_frame / to_inside)

        away = np.minimum(self._distance(self.outside), self._distance(frame) + FRAME_DISTANCE)
        odds += DISTANCE_TO_MARKS * np.log(away / self._distance(self.inside))

        usual = patches.density(patches.areas)
        odds += LOOK_OF_OBJECT * _trust(self.inside) * (patches.density(self.inside) - usual)
        odds -= LOOK_OF_FRAME * (self._frame_look(OWN_SIDE) - usual)
        odds -= LOOK_OF_BACKGROUND * _trust(self.outside) * (patches.density(self.outside) - usual)
        nearby = patches.areas / (1 + to_inside / np.minimum(to_outside, to_frame)) ** NEARBY_POWER
        odds += (1 - _trust(self.inside)) * (
            LOOK_NEARBY * (patches.density(nearby) - usual) + FEW_BIAS
        )
        return odds + BARE_BIAS * (1 - _trust(self.outside))

    def _boxed(self) -> Floats:
        """The object is hard to reach from beyond the box, and looks more like its middle."""
        patches = self.patches
        look = patches.density(self._middle()) - patches.density(self.beyond + self.outside)
        return BOX_BIAS + BOX_EFFORT * self._seclusion(self.sinks, BOX_NEAR) + BOX_LOOK * look

    def _salient(self) -> Floats:
        """As in a box, but the object may run off one side, and tends to be the rougher part."""
        patches, frame = self.patches, self.patches.sides.sum(axis=0)
        background = self._frame_look(SALIENT_OWN)
        if self.outside.any():
            background = np.logaddexp(background, patches.density(self.outside))
        middle = patches.density(self._middle())
        odds = SALIENT_LOOK * (middle - background) + SALIENT_RARE * (
            middle - patches.density(patches.areas)
        )
        odds += SALIENT_EFFORT * self._seclusion(frame + self.outside > 0, SALIENT_NEAR)
        odds += SALIENT_TEXTURE * patches.roughness
        odds -= odds @ patches.areas
        odds = SALIENT_MEAN + SALIENT_SPREAD * odds / (np.sqrt(odds**2 @ patches.areas) or 1)
        return odds - SALIENT_FRAME * frame / patches.areas * 1.8

    def _frame_look(self, own: float) -> Floats:
        by_side = np.sort(np.exp([self.patches.density(side) for side in self.patches.sides]), 0)
        return np.log(by_side[:-1].sum(axis=0) + own * by_side[-1]) - np.log(len(by_side))

    def _middle(self) -> Floats:
        nearness = np.exp(-CENTRALITY * (self.offsets**2).sum(axis=1))
        return self.patches.areas * nearness * ~self.sinks

    def _seclusion(self, seeds: Mask, near: float) -> Floats:
        """The log of the effort from the seeds, against its mean over the box."""
        effort, free = self._effort(seeds) - NEAR_EFFORT, self.patches.areas * ~self.unboxed
        return np.log(effort / (effort @ free / (free.sum() or 1) or 1) + near)

    def _effort(self, seeds: Mask) -> Floats:
        return geodesic(self.patches.borders, self.patches.barriers, seeds) + NEAR_EFFORT

    def _distance(self, marked: Floats) -> Floats:
        return geodesic(self.patches.borders, self.patches.gaps, marked > 0) + NEAR_DISTANCE


BOX_NEAR, SALIENT_NEAR = 0.09, 0.8


def _trust(marked: Floats) -> float:
    count = np.count_nonzero(marked)
    return count / (count + FEW_PATCHES)
