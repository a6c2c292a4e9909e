"""What the hints say of each patch before any cut, as log odds that it is object.

Each rule adds up a few cues. *Effort* is the geodesic distance across changes of look; *look*
compares how common a patch's colour and texture are in two samples of the picture.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hncseg.arrays import Floats, Integers, Mask
from hncseg.image.hints import BACKGROUND, OBJECT
from hncseg.image.object.blocks import Window
from hncseg.image.object.patches import Patches
from hncseg.image.object.paths import geodesic

# A patch with under this share of its neighbour's marks is only grazed by the stroke.
GRAZE = 0.3
# How fast the belief that the object is in the middle fades towards the box or the frame.
CENTRALITY = 3.0

# With object marks: the bias, and the weights of the cues.
MARK_BIAS, MARK_EFFORT, FRAME_EFFORT, MARK_DISTANCE, MARK_LOOK = -0.5, 0.6, 0.3, 0.8, 0.6
# Added to efforts and distances before their ratio is taken, so that no mark is infinitely sure.
NEAR_EFFORT, NEAR_DISTANCE = 1.0, 0.03
# The frame is a weaker sign of background than a mark, as if it were this much further away.
FRAME_DISTANCE = 0.18
# Frame that is reached from the marks with under this share of the mean effort may be object.
OWN_FRAME = 0.3
# Marks on this many patches show half of the object's look. What they lack is taken from the
# patches that are easiest to reach from them; a higher power keeps those nearer.
FEW_PATCHES, NEARBY_POWER = 5.0, 4.0

# In a box: the bias, the weights of the cues, and the share of the mean effort that counts as none.
BOX_BIAS, BOX_EFFORT, BOX_LOOK, BOX_NEAR = -0.8, 1.4, 1.0, 0.09
# Object marks in a box count for this share of what they would alone.
BOX_MARKS = 0.5

# With neither: the weights of the cues, whose sum is scaled to this spread about this mean.
SALIENT_EFFORT, SALIENT_LOOK, SALIENT_CENTRAL, SALIENT_TEXTURE = 1.6, 0.9, 0.8, 0.55
SALIENT_SPREAD, SALIENT_MEAN, SALIENT_NEAR = 2.0, -0.8, 0.8
# The side of the frame that is most like a patch counts this much, since the object may cross it.
OWN_SIDE = 0.1
# What a patch pays for lying wholly on the frame.
FRAME_COST = 1.8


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
        return cls(
            patches, patches.shares(inside), patches.shares(outside), patches.shares(~within), box
        )

    @cached_property
    def sources(self) -> Mask:
        """The patches that are held in the object."""
        return self._firm(self.inside) & (self.outside == 0)

    @cached_property
    def sinks(self) -> Mask:
        """The patches that are held out of it."""
        return (self._firm(self.outside) | self.unboxed) & (self.inside == 0)

    @cached_property
    def unboxed(self) -> Mask:
        """The patches that lie mostly beyond the box."""
        return self.beyond > self.patches.areas / 2

    @cached_property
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
        to_inside = self._effort(self._firm(self.inside)) + NEAR_EFFORT
        frame = frame * (to_inside >= OWN_FRAME * np.average(to_inside, weights=frame))
        to_outside = to_frame = self._effort(frame > 0) + NEAR_EFFORT
        if self.outside.any():
            to_outside = self._effort(self._firm(self.outside)) + NEAR_EFFORT
        odds = MARK_BIAS + MARK_EFFORT * np.log(to_outside / to_inside)
        odds += FRAME_EFFORT * np.log(to_frame / to_inside)

        away = np.minimum(self._distance(self.outside), self._distance(frame) + FRAME_DISTANCE)
        odds += MARK_DISTANCE * np.log(away / self._distance(self.inside))

        nearby = patches.areas / (1 + to_inside / np.minimum(to_outside, to_frame)) ** NEARBY_POWER
        usual, trust = patches.density(patches.areas), _trust(self.inside)
        look = trust * patches.density(self.inside) + (1 - trust) * patches.density(nearby)
        look -= patches.density(frame)
        look -= _trust(self.outside) * (patches.density(self.outside) - usual)
        return odds + MARK_LOOK * look

    def _boxed(self) -> Floats:
        """The object is hard to reach from beyond the box, and looks more like its middle."""
        patches = self.patches
        look = patches.density(self._middle()) - patches.density(self.beyond + self.outside)
        seclusion = self._seclusion(self.unboxed | self.sinks, BOX_NEAR)
        return BOX_BIAS + BOX_EFFORT * seclusion + BOX_LOOK * look

    def _salient(self) -> Floats:
        """As in a box, but the object may run off one side, and tends to be the rougher part."""
        patches, frame = self.patches, self.patches.sides.sum(axis=0)
        by_side = np.sort(np.exp([patches.density(side) for side in patches.sides]), axis=0)
        background = np.log((by_side[:-1].sum(axis=0) + OWN_SIDE * by_side[-1]) / len(by_side))
        if self.outside.any():
            background = np.logaddexp(background, patches.density(self.outside))
        middle = patches.density(self._middle())
        odds = SALIENT_LOOK * (middle - background)
        odds += SALIENT_CENTRAL * (middle - patches.density(patches.areas))
        odds += SALIENT_EFFORT * self._seclusion(frame + self.outside > 0, SALIENT_NEAR)
        odds += SALIENT_TEXTURE * patches.roughness
        odds -= odds @ patches.areas
        odds *= SALIENT_SPREAD / (np.sqrt(odds**2 @ patches.areas) or 1)
        return SALIENT_MEAN + odds - FRAME_COST * frame / patches.areas

    def _firm(self, marked: Floats) -> Mask:
        """The marked patches, but for those that a stroke through a neighbour only grazes."""
        borders, beside = self.patches.borders, np.zeros(len(marked))
        np.maximum.at(beside, borders.u, marked.take(borders.v))
        np.maximum.at(beside, borders.v, marked.take(borders.u))
        return marked > GRAZE * beside

    def _middle(self) -> Floats:
        nearness = np.exp(-CENTRALITY * (self.offsets**2).sum(axis=1))
        return self.patches.areas * nearness * ~self.sinks

    def _seclusion(self, seeds: Mask, near: float) -> Floats:
        """The log of the effort from the seeds, against its mean over the box."""
        effort, boxed = self._effort(seeds), self.patches.areas * ~self.unboxed
        return np.log(effort / (effort @ boxed / (boxed.sum() or 1) or 1) + near)

    def _effort(self, seeds: Mask) -> Floats:
        return geodesic(self.patches.borders, self.patches.barriers, seeds)

    def _distance(self, marked: Floats) -> Floats:
        return geodesic(self.patches.borders, self.patches.gaps, marked > 0) + NEAR_DISTANCE


def _trust(marked: Floats) -> float:
    count = np.count_nonzero(marked)
    return float(count / (count + FEW_PATCHES))
