"""The quality of the photo's evidence, and that each of its cues counts."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

import hncseg
from hncseg.image.costs import detail, enclosure, marks, meanfield
from hncseg.image.costs.field import Field
from hncseg.metrics.objects import iou
from tests.pictures import disc, sample_photo

# Model-labelled, to within a few pixels.
OUTLINES = {
    "astronaut.jpg": "177,12 218,21 236,65 224,100 203,124 233,159 242,191 277,210 286,265 242,289 "
    "220,342 224,400 29,400 15,307 24,218 77,171 100,130 141,116 121,77 132,29",
    "camera.jpg": "165,48 199,61 211,106 253,112 259,153 236,195 162,230 114,301 118,400 103,400 "
    "79,348 71,400 0,400 0,200 38,130 114,94 136,65",
    "coffee.jpg": "233,14 290,26 323,57 340,88 373,130 384,189 363,253 302,297 225,312 143,295 "
    "84,248 61,183 78,118 143,61 178,26",
}
Y, X = np.indices((180, 240))
BALL = disc(180, 240, (95, 110), 45)


def labelled(name):
    image = sample_photo(name)
    truth = Image.new("1", image.shape[1::-1])
    corners = [tuple(map(int, corner.split(","))) for corner in OUTLINES[name].split()]
    ImageDraw.Draw(truth).polygon(corners, 1)
    return image, np.array(truth)


def hints_for(truth, kind):
    inside, outside = (ndimage.distance_transform_edt(side) for side in (truth, ~truth))
    rows, columns = ndimage.find_objects(truth * 1)[0]
    dashes = np.indices(truth.shape).sum(axis=0) % 100 < 60
    return {
        "none": {},
        "box": {"box": (columns.start - 8, rows.start - 8, columns.stop + 8, rows.stop + 8)},
        "click": {"fg": [np.unravel_index(inside.argmax(), truth.shape)[::-1]]},
        "strokes": {"scribbles": dashes * ((inside.round() == 22) + 2 * (outside.round() == 22))},
    }[kind]


def grain(spread=1.0, blur=0.0, seed=0):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=X.shape), blur)
    return spread * noise / noise.std()


@pytest.fixture
def no_field(monkeypatch):
    """Built scenes have plain grounds, on which the field's evidence would cover for any fault."""
    monkeypatch.setattr(Field, "trust", lambda *_: 0)


@pytest.mark.parametrize(
    ("kind", "least"), [("none", 0.8), ("click", 0.8), ("box", 0.83), ("strokes", 0.9)]
)
def test_the_sample_photos(kind, least):
    cases = map(labelled, OUTLINES)
    scores = [iou(hncseg.segment(image, **hints_for(t, kind)).mask, t) for image, t in cases]
    assert np.mean(scores) > least


def test_the_astronaut_has_her_head():
    assert hncseg.segment(sample_photo("astronaut.jpg")).mask[40:120, 145:205].mean() > 0.95


@pytest.mark.usefixtures("no_field")
@pytest.mark.parametrize("kind", ["none", "box", "click", "strokes"])
@pytest.mark.parametrize("cue", ["hue", "lightness", "texture"])
def test_one_difference_is_enough(cue, kind):
    shade = grain(12, 3)[..., None]
    image = {
        "hue": np.where(BALL[..., None], (170, 100, 90), (90, 140, 130)) + shade,
        "lightness": np.where(BALL[..., None], 170, 90) + shade,
        "texture": grain(np.where(BALL, 30, 3))[..., None] + shade,
    }[cue]
    assert iou(hncseg.segment(image, **hints_for(BALL, kind)).mask, BALL) > 0.85


@pytest.mark.usefixtures("no_field")
def test_a_thin_outline_alone_bounds_what_is_marked():
    line = BALL & ~ndimage.binary_erosion(BALL, iterations=2)
    image = 200 - 150 * line + grain(4)
    assert iou(hncseg.segment(image, **hints_for(BALL, "strokes")).mask, BALL) > 0.8


@pytest.mark.usefixtures("no_field")
def test_what_runs_along_the_border_is_background():
    image = np.where((X > 205)[..., None], (210, 180, 50), (70, 120, 90))
    image[BALL] = 200, 60, 50
    assert iou(hncseg.segment(image + grain(8, 2)[..., None]).mask, BALL) > 0.9


@pytest.mark.usefixtures("no_field")
def test_a_part_finer_than_a_superpixel_is_found_by_its_colour():
    stalk = (abs(Y - 95) < 2) & (X > 150) & (X < 175)
    image = np.where((BALL | stalk)[..., None], (200, 60, 50), (70, 120, 90)) + grain(6)[..., None]
    assert hncseg.segment(image, **hints_for(BALL, "strokes")).mask[stalk].mean() > 0.8


@pytest.mark.parametrize(
    ("module", "kind"),
    [(enclosure, "none"), (enclosure, "box"), (marks, "strokes"), (detail, "strokes")],
    ids=["saliency", "box", "marks", "detail"],
)
def test_every_cue_and_round_moves_the_odds(module, kind, monkeypatch):
    calls = []
    monkeypatch.setattr(module, "infer", lambda *call: calls.append(call) or meanfield.infer(*call))
    for image, truth in map(labelled, OUTLINES):
        hncseg.segment(image, **hints_for(truth, kind))

    def effect(change):
        odds = [(meanfield.infer(*call)[-1], meanfield.infer(*change(*call))[-1]) for call in calls]
        return max(abs(before - after).mean() for before, after in odds)

    weights, cues, *_ = calls[0]
    for name in cues.keys() - {"hints"}:  # which says what kind they are, here always the same
        usual = np.concatenate([call[1][name] for call in calls]).mean(axis=0)
        flat = {name: usual}
        assert (
            effect(lambda w, c, *rest, f=flat: (w, c | {k: 0 * c[k] + f[k] for k in f}, *rest))
            > 0.02
        ), name
    for name in weights.keys() & {"alike", "shape"}:
        mute = {name: 0 * weights[name]}
        assert effect(lambda w, *rest, mute=mute: (w | mute, *rest)) > 0.02, name


def test_no_weight_lets_a_background_mark_raise_the_odds():
    of_marks, of_detail = meanfield.weights_of("marks"), meanfield.weights_of("detail")
    signed = [of_marks[name] for name in (*marks.MONOTONE_CUES, "alike", "output")]
    signed += [values for name, values in of_detail.items() if "bias" not in name]
    assert "shape" not in of_marks and min(values.min() for values in signed) >= 0


def test_confidence_falls_as_a_thing_fades_into_clutter():
    clutter = np.dstack([grain(30, 5, seed) for seed in range(3)]) + 128
    results = [
        hncseg.segment(clutter + step * BALL[..., None] * np.array([1, -1, -1]))
        for step in (150, 0)
    ]
    assert iou(results[0].mask, BALL) > 0.9
    assert 1 >= results[0].confidence > results[1].confidence + 0.2 >= 0.2
