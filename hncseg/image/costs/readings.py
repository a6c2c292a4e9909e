"""SAM's masks for several prompts, weighed by how well each fits all else that is known."""

from copy import replace
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hncseg.arrays import Floats, Integers, Mask
from hncseg.image.costs.meanfield import belief
from hncseg.image.costs.prompts import NO_POINTS, corners_of
from hncseg.image.features.combining import log_odds
from hncseg.image.features.networks.sam import ANSWERS, Encoding, Masks
from hncseg.image.grid.filters import depths_in
from hncseg.image.grid.window import bounds
from hncseg.image.weights import fitted

DECISIVENESS = 2  # a mixture of several masks is worse, on average, than the likeliest one
# People click in the middle of an excess, so its area is at most this many times the click's
# depth squared.
REACH = 40
COLLAPSE = 0.05  # of a mask's area, which is seldom all that was meant
SETTLED = 2  # log odds above which a click tells SAM nothing new
SUREST = 1e-4  # how near a belief may come to 0 or 1


class Prompt(NamedTuple):
    """Points on the object and a box around it, of which one may be missing."""

    points: Floats
    box: Floats | None


@dataclass(frozen=True, eq=False)
class Readings:
    """One object's prompts, and what is known of it without SAM, on the grid of SAM's masks.

    Attributes
    ----------
    colour, subject
        Log odds from colour and the object's marks, and of being what the photo shows.
    inside, allowed
        The cells with an object mark, and those in the user's box.
    """

    encoding: Encoding
    prompts: list[Prompt]
    colour: Floats
    subject: Floats
    inside: Mask
    allowed: Mask

    def masks(self) -> Masks:
        """Return the answers to the prompts, and SAM's second look at its best for the first."""
        answers = [self.encoding.masks(points, NO_POINTS, box) for points, box in self.prompts]
        answers.append(self.corrected(answers[0].odds[answers[0].scores.argmax()], NO_POINTS))
        return Masks(*map(np.concatenate, zip(*answers, strict=True)))

    def corrected(self, odds: Floats, outside: Floats) -> Masks:
        """Return what SAM makes of a mask, given the first prompt and points off the object."""
        points, box = self.prompts[0]
        return self.encoding.masks(points, outside, box, odds)

    def clicked(self, point: Floats) -> Readings:
        """Return these readings with one more point on the object."""
        prompts = [each._replace(points=np.vstack([each.points, point])) for each in self.prompts]
        return replace(self, prompts=prompts)

    def extended(self, odds: Floats) -> Floats:
        """Return a mask with what the latest point adds, if it does not hold that already."""
        if odds[*self._cells(self.prompts[0].points[-1])] > SETTLED:
            return odds
        return np.maximum(odds, self.corrected(odds, NO_POINTS).odds[0])

    def without(self, odds: Floats, outside: Floats) -> Floats:
        """Return the correction that gives up these points and, if in doubt, least besides."""
        points, claimed = self.prompts[0].points, odds > 0

        def mildest(masks: Masks) -> tuple[Floats, float]:
            held = masks.odds > 0
            kept = (held & claimed).sum(axis=(1, 2)) / claimed.sum()
            ignored = held[:, *self._cells(outside)].mean(axis=1)
            missed = ~held[:, *self._cells(points)].all(axis=1)
            best = np.argmax(kept + masks.scores - ignored - missed)
            return masks.odds[best], kept[best]

        less, kept = mildest(self.corrected(odds, outside))
        depth = depths_in(claimed, np.ones(2))[*self._cells(outside)].max()
        if kept < COLLAPSE or (1 - kept) * claimed.sum() > REACH * len(outside) * depth**2:
            # SAM may shrink to a part around the object's point. A box keeps it from that.
            box = corners_of(bounds(claimed), odds.shape)
            less, _ = mildest(self.encoding.masks(points, outside, box, odds))
        return less

    def odds(self) -> Floats:
        """Mix the masks. A doubt between a part and the whole stays, for the chain to offer."""
        masks = self.masks()
        merits = log_odds(fitted("reading"), self.cues(masks))
        shares = np.exp(DECISIVENESS * (merits - merits.max()), dtype=np.float32)
        beliefs = np.tensordot(shares / shares.sum(), belief(masks.odds), 1)
        return np.log((beliefs + SUREST) / (1 - beliefs + SUREST))

    def cues(self, masks: Masks) -> dict[str, Floats]:
        """Return each mask's cues by name."""
        odds = masks.odds.reshape(len(masks.odds), -1)
        held, ones = (odds > 0).astype(np.float32), np.ones(len(odds))
        areas = held.sum(axis=1) + 1
        shared = held @ held.T
        prompt, answer = np.divmod(np.arange(len(odds)), ANSWERS)
        marked = self.inside.ravel() / (self.inside.sum() or 1)
        cues = {
            "score": masks.scores,
            "below the best score": masks.scores - masks.scores.max(),
            "stability": (odds > 1).sum(axis=1) / ((odds > -1).sum(axis=1) + 1),
            "consensus": (shared / (areas + areas[:, None] - shared)).mean(axis=1),
            "area": np.log(areas / self.allowed.sum().clip(1)),
            "below the largest": np.log(areas / areas.max()),
            "beyond the box": held @ ~self.allowed.ravel() / areas,
            "marks missed": (1 - held) @ marked,
            "is single": answer == 0,
            "is guessed": prompt == 1,
            "is corrected": prompt == 2,
            "marks on subject": ones * (belief(self.subject).ravel() @ marked),
            "box": ones * (not self.allowed.all()),
            "points": ones * np.log1p(len(self.prompts[0].points) * self.inside.any()),
        }
        for name, known in ("colour", self.colour), ("subject", self.subject):
            beliefs = belief(known).ravel()
            cues[f"within {name}"] = held @ beliefs / areas
            cues[f"covers {name}"] = held @ beliefs / (beliefs.sum() + 1)
        return cues

    def _cells(self, points: Floats) -> Integers:
        return (points * self.inside.shape).astype(np.intp).T
