"""Evidence from pretrained networks, which know what a thing is: SAM 2 and DINOv2."""

from copy import replace
from dataclasses import dataclass
from typing import Self

import numpy as np

from hncseg.arrays import Floats, Mask
from hncseg.errors import InputError
from hncseg.image.costs.photo import Photo
from hncseg.image.costs.prompts import MOST_POINTS, corners_of, points_by_part, points_on
from hncseg.image.costs.readings import Prompt, Readings
from hncseg.image.costs.subject import patch_grid, subject_odds
from hncseg.image.features.combining import log_odds
from hncseg.image.features.networks.sam import STRIDES
from hncseg.image.features.networks.view import View
from hncseg.image.grid.window import bounds, seen_from, sizes_of, whole, widened
from hncseg.image.grid.working import WorkingGrid
from hncseg.image.hints import UNMARKED, Marks
from hncseg.image.refine.marks import marked_parts
from hncseg.image.weights import fitted
from hncseg.options import MODELS, ObjectGoal

# Without and with object marks. Beside those, the subject only helps to choose among masks.
DINO_SIDES = (392, 224)
# A lone box under this share of the picture's sides gets a view of its own. Several share one.
SMALL_BOX = 1 / 8
MOST_OBJECTIONS = 6  # background marks that SAM is asked about; the cut obeys all


@dataclass(frozen=True, eq=False)
class Network:
    """SAM's outline of the object that the marks point to or, without any, of the subject."""

    photo: Photo
    view: View

    @classmethod
    def beside(cls, photo: Photo, marks: Marks, goal: ObjectGoal) -> Self:
        """Build on the evidence from colour."""
        scene, window = photo.scene, whole(photo.scene.shape)
        if len(scene.shape) > 2:
            raise InputError("it is a volume, and --model is for flat pictures: use --slices")
        sizes = sizes_of(photo.box or window)
        if max(np.divide(sizes, scene.shape)) < SMALL_BOX and not marks.is_one_of_several:
            window = widened(photo.grid.window, max(sizes), window)
        side = MODELS[str(goal.model)].side // STRIDES[0]
        return cls(photo, View(scene, scene.grid(1, window).resized((side, side)), goal))

    @property
    def grid(self) -> WorkingGrid:
        return self.photo.scene.grid(self.view.model.cells, self.photo.grid.window)

    def trust(self, marks: Marks) -> float:
        return self.photo.trust(marks)

    def odds(self, marks: Marks, grid: WorkingGrid, earlier: Floats) -> Floats:
        weights = fitted(f"network, {hint_kind(marks, self.view.grid)}")
        return log_odds(weights, self.cues(marks, grid, earlier))

    def cues(self, marks: Marks, grid: WorkingGrid, earlier: Floats) -> dict[str, Floats]:
        """Return the log odds that are weighed against each other in each cell.

        The first click names the object, and later ones can only add to it. Each background mark
        is put to SAM by itself and the lowest odds count, so none can undo what another has done.
        """
        square = self.view.grid
        clicks = marks.clicks if hint_kind(marks, square) == "clicks" else ()
        later = [at for at in clicks if at != clicks[0]]
        readings = self.readings(_first_click_of(marks) if later else marks)
        odds = readings.odds()
        for place in later[: MOST_POINTS - 1]:
            readings = readings.clicked(np.add(place, 0.5) / marks.labels.shape)
            odds = readings.extended(odds)
        objections = self._objections(marks, (odds > 0) & ~marks.seeds(square)[0])
        odds = np.min([odds, *(readings.without(odds, each) for each in objections)], axis=0)
        return {
            "sam": square.resampled(odds, grid),
            "subject": square.resampled(readings.subject, grid),
            "colour": earlier.clip(-6, 6),
        }

    def _objections(self, marks: Marks, claimed: Mask) -> list[Floats]:
        """Return the points of each background mark that lies on what SAM takes for the object."""
        if marks.outside is None:
            return []
        drawn = np.zeros_like(marks.outside)
        drawn[marks.box or ...] = marks.outside[marks.box or ...]
        return points_by_part(self.view.grid.touched(drawn) & claimed)[:MOST_OBJECTIONS]

    def readings(self, marks: Marks) -> Readings:
        """Prompt with the hints as given, and with a box around the best guess without SAM."""
        square, inside = self.view.grid, marks.seeds(self.view.grid)[0]
        allowed = np.zeros(marks.labels.shape, bool)
        allowed[marks.box or ...] = True
        if marks.outside is not None:
            marks = replace(marks, labels=marks.labels * ~(marks.outside & allowed))
        allowed = square.touched(allowed)
        colour = self.photo.odds(marks, square, np.zeros(square.shape))
        colour = np.where(allowed, colour, -6).astype(np.float32)
        subject = colour if marks.box else self._subject(DINO_SIDES[bool(inside.any())])
        guess = _likeliest(subject) | inside
        if marks.box:
            given = Prompt(
                points_on(inside), corners_of(seen_from(marks.box, square.window), square.sizes)
            )
        elif inside.any():
            given, guess = Prompt(points_on(inside), None), marked_parts(guess, inside)
        else:
            given = Prompt(points_on(_likeliest(subject - 2)), None)
        guessed = Prompt(points_on(inside), corners_of(bounds(guess), square.shape))
        return Readings(self.view.encoding, [given, guessed], colour, subject, inside, allowed)

    def _subject(self, side: int) -> Floats:
        tokens = self.view.tokens(side)
        patches = patch_grid(self.view.grid, tokens)
        odds = subject_odds(tokens, self.photo.prior_on(patches)).astype(np.float32)
        return patches.resampled(odds, self.view.grid)


def hint_kind(marks: Marks, square: WorkingGrid) -> str:
    """Name the case for which weights were fitted. Background marks do not change it."""
    if marks.box or marks.inside is None:
        return "box" if marks.box else "no hints"
    reaches = [len(points) for points in points_by_part(marks.seeds(square)[0])]
    return "strokes" if max(reaches) > 1 else "clicks"


def _first_click_of(marks: Marks) -> Marks:
    """Return the marks without the dabs of all later clicks."""
    assert marks.inside is not None
    first, clicked = np.zeros((2, *marks.labels.shape), bool)
    first[marks.clicks[0]] = clicked[*np.transpose(marks.clicks)] = True
    window, labels = bounds(marks.inside), marks.labels.copy()
    kept, dabs = (marked_parts(marks.inside[window], each[window]) for each in (first, clicked))
    labels[window][dabs & ~kept] = UNMARKED
    return replace(marks, labels=labels)


def _likeliest(odds: Floats) -> Mask:
    """Return what is likely or, if nothing is, what comes nearest."""
    return odds > min(0, float(odds.max()) - 1)
