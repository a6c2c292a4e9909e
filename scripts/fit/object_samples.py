"""A picture's cues and truth as arrays of fixed shape, so that one compiled step serves all."""

from typing import NamedTuple

import numpy as np
from object_sources import next_click, nudged, some_box, some_point, some_strokes

from hncseg.image.costs.detail import detail_cues
from hncseg.image.costs.enclosure import context_of, enclosure_cues, enclosure_odds
from hncseg.image.costs.marks import bounded, efforts_from, mark_cues
from hncseg.image.costs.meanfield import infer, weights_of
from hncseg.image.costs.photo import Photo
from hncseg.image.features.appearance import SUPERPIXELS, Appearance
from hncseg.image.grid.window import whole
from hncseg.image.hints import Marks
from hncseg.image.picture import Picture
from hncseg.image.refine.marks import marked_parts
from hncseg.image.scene import Scene
from hncseg.options import GraphOptions

SHARES = {
    "saliency": {"ecssd": 76, "weizmann": 18, "scene": 5, "body": 1},
    "box": {"ecssd": 56, "weizmann": 10, "coco": 27, "scene": 3, "body": 1, "mri": 3},
    "marks": {"ecssd": 44, "weizmann": 8, "coco": 34, "bsds": 5, "scene": 5, "body": 1, "mri": 3},
}
# The last turn adds the few photos with strokes that people drew, more scenes, and more volumes.
LAST_SHARES = {"grabcut": 25, "scene": 14, "mri": 9, "body": 3}
PROBES = 800  # places at which two versions of a picture are compared
DETAIL_CELLS = 1500
HARMLESS = 0.06  # the IoU that a true mark may cost without a penalty


class View(NamedTuple):
    """A picture's appearance, its box as marks, and the share of each cell that is object."""

    appearance: Appearance
    marks: Marks
    cells: np.ndarray

    @classmethod
    def of(cls, image, truth, box=None):
        scene = Scene(Picture(image), whole(truth.shape), GraphOptions())
        marks = Marks(np.zeros(truth.shape, np.uint8), box, are_given=False)
        appearance = Photo.of(scene, marks).appearance
        return cls(appearance, marks, appearance.grid.down(truth))

    def sample(self, cases, floors):
        """Return the arrays, with the cues of each case and the IoU to keep in each."""
        offsets = context_of(self.appearance, self.marks.box).offsets

        def padded(values):
            missing = SUPERPIXELS[self.cells.ndim] - len(values)
            return np.pad(values.astype(np.float32), [(0, missing)] + [(0, 0)] * (values.ndim - 1))

        return {
            "descriptors": padded(self.appearance.descriptors),
            "areas": padded(self.appearance.areas),
            "offsets": padded(np.pad(offsets, ((0, 0), (0, 3 - offsets.shape[1])))),
            "truth": padded(self.appearance.superpixels.means(self.cells[None])[:, 0]),
            "cues": {name: np.stack([padded(cues[name]) for cues in cases]) for name in cases[0]},
            "floors": np.array(floors, np.float32),
        }

    def enclosure_sample(self):
        context = context_of(self.appearance, self.marks.box)
        return self.sample([enclosure_cues(self.appearance, context, self.marks.box)], [0])

    def probed(self, pixels):
        """Return the superpixels that share each of these pixels, and their shares."""
        grid, superpixels = self.appearance.grid, self.appearance.superpixels
        cells = ((pixels + 0.5) * grid.shape / grid.sizes).astype(int)
        tile, within = np.divmod(cells, superpixels.tile)
        tile = np.ravel_multi_index(tile.T, superpixels.shape)
        shares = superpixels.shares[tile, :, np.ravel_multi_index(within.T, superpixels.tile)]
        largest = np.argsort(shares, axis=1)[:, -4:]
        probed = np.take_along_axis(superpixels.around[tile], largest, 1).astype(np.int32)
        return {"probed": probed, "shares": np.take_along_axis(shares, largest, 1)}


def shares_of(model, last):
    return SHARES[model] | (LAST_SHARES if last else {})


def enclosure_sample(sources, model, twin=False, last=False):
    """Return a picture without marks; with `twin`, also a slightly changed copy of it."""
    rng = sources.rng
    _, image, truth, *_ = sources.draw(shares_of(model, last), one_of_many=model == "box")
    view = View.of(image, truth, some_box(rng, truth) if model == "box" else None)
    if not twin:
        return view.enclosure_sample()
    changed, window = nudged(rng, image)
    other = View.of(changed, truth[window])
    pixels = rng.integers(changed.shape[:-1], size=(PROBES, truth.ndim))
    twin = other.enclosure_sample() | other.probed(pixels)
    corner = [side.start for side in window]
    return view.enclosure_sample() | view.probed(pixels + corner) | {"twin": twin}


class Case(NamedTuple):
    """Seeds for object and background, with what the model made of them."""

    seeds: np.ndarray
    efforts: np.ndarray
    cues: dict
    odds: np.ndarray
    floor: float


class User:
    """Marks a picture in several ways, reacting to the masks that some weights give."""

    def __init__(self, sources, weights, last):
        self.rng, self.weights, self.truth = sources.rng, weights, np.True_
        while self.truth.all():
            drawn = sources.draw(shares_of("marks", last), one_of_many=True)
            self.source, image, truth, *strokes = drawn
            boxed = self.rng.random() < (0.5 if self.source == "mri" else 0.1)
            self.view = View.of(image, truth, some_box(self.rng, truth) if boxed else None)
            self.truth = self.view.cells >= min(0.5, self.view.cells.max())
        appearance, marks, _ = self.view
        self.prior = enclosure_odds(appearance, marks.box)
        beyond = np.ones(truth.shape, bool)
        beyond[marks.box or ...] = False
        self.blank = np.stack([np.zeros_like(self.truth), appearance.grid.touched(beyond)])
        self.blank &= ~self.truth
        touched = appearance.grid.touched
        self.strokes = [np.stack([touched(each == 1), touched(each == 2)]) for each in strokes]

    def cases(self):
        """Return eight cases: strokes, clicks on the largest errors, and clicks anywhere."""
        # COCO's outlines are too coarse to teach strokes, and its clutter is what clicks need.
        n_strokes = {"coco": 1, "bsds": 5, "mri": 5}.get(self.source, 4)
        made_up = [some_strokes(self.rng, self.truth) for _ in range(n_strokes - len(self.strokes))]
        strokes = [each | self.blank for each in self.strokes + made_up]
        corrections = self._corrections(self.rng.choice([5, 9], p=[0.8, 0.2]))
        chosen = self.rng.choice(len(corrections), 6 - n_strokes, replace=False)
        return [*map(self._case, strokes), *(corrections[k] for k in chosen), *self._stray_clicks()]

    def _corrections(self, count):
        cases = [self._click(self.blank, next_click(self.blank[0], self.truth), self.prior)]
        while len(cases) < count:
            last = cases[-1]
            cases.append(
                self._click(last.seeds, next_click(self._mask(last), self.truth), last.odds)
            )
        return cases

    def _stray_clicks(self):
        """Without an object mark, only a boxed or salient thing can be meant."""
        rng, truth = self.rng, self.truth
        is_plain = self.view.marks.box or self.source in ("ecssd", "weizmann")
        side = ~truth if is_plain and rng.random() < 0.25 else truth
        first = self._click(self.blank, some_point(rng, side), self.prior)
        side = truth if rng.random() < 0.5 else ~truth
        errors = side & (self._mask(first) != truth)
        place = some_point(rng, errors if errors.any() and rng.random() < 0.4 else side)
        return first, self._click(first.seeds, place, first.odds)

    def _click(self, seeds, place, odds_before):
        seeds, (appearance, _, cells) = seeds.copy(), self.view
        seeds[0 if self.truth[place] else 1][place] = True
        before = appearance.superpixels.spread(odds_before) > 0
        return self._case(seeds, cells[before].sum() / np.maximum(cells, before).sum() - HARMLESS)

    def _case(self, seeds, floor=0.0):
        appearance, boxed = self.view.appearance, self.view.marks.box is not None
        efforts, odds = efforts_from(appearance, seeds), self.prior
        shares = appearance.superpixels.sums(seeds).T
        cues = mark_cues(appearance, self.prior, shares, efforts, boxed=boxed)
        if self.weights:
            odds = infer(self.weights, cues, context_of(appearance, None))[-1]
            odds = bounded(odds, appearance, self.prior, shares)
        return Case(seeds, efforts, cues, odds, floor)

    def _mask(self, case):
        sources, sinks = case.seeds
        mask = (self.view.appearance.superpixels.spread(case.odds) > 0) & ~sinks | sources
        return marked_parts(mask, sources) if sources.any() and not self.view.marks.box else mask


def marks_sample(sources, weights, last=False):
    user = User(sources, weights, last)
    cases = user.cases()
    return user.view.sample([case.cues for case in cases], [case.floor for case in cases])


def detail_sample(sources):
    """Return some cells of a marked picture, most of them near the object's outline."""
    user = User(sources, weights_of("marks"), last=True)
    appearance, _, cells = user.view
    shares = appearance.superpixels.spread(appearance.superpixels.means(cells[None])[:, 0]).ravel()
    chances = 0.03 + shares * (1.1 - shares)
    chances = chances.astype(float) / chances.sum(dtype=float)
    chosen = sources.rng.choice(cells.size, DETAIL_CELLS, p=chances)
    cases = [detail_cues(appearance, case.odds, case.efforts) for case in user.cases()[:6]]
    return {
        "areas": (1 / (chances[chosen] * cells.size * DETAIL_CELLS)).astype(np.float32),
        "truth": cells.ravel()[chosen],
        "cues": {name: np.stack([cues[name][chosen] for cues in cases]) for name in cases[0]},
        "floors": np.zeros(len(cases), np.float32),
    }
