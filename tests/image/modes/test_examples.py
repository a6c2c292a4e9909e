import numpy as np
import pytest
from scipy import ndimage
from skimage import data

import hncseg
from hncseg.errors import InputError
from hncseg.image.features.measure import Measure
from hncseg.image.features.scale_space import REACH, ScaleSpace
from hncseg.image.grid import tiles
from hncseg.image.grid.neighborhood import outline_of
from hncseg.image.grid.window import seen_from, whole
from hncseg.image.picture import Picture


def blobs(seed, shape=(120, 140), classes=2):
    field = ndimage.gaussian_filter(
        np.random.default_rng(seed).normal(size=(classes, *shape)), (0, *[9] * len(shape))
    )
    return field.argmax(axis=0) + 1


def grainy(truth, seed=0):
    """Classes of one mean tone, which differ in their grain alone."""
    noise = np.random.default_rng(seed).normal(size=truth.shape)
    return np.uint8((128 + noise * np.array([0, 4, 25])[truth]).clip(0, 255))


def toned(truth, tones, seed=0, noise=12):
    values = np.array([np.zeros_like(tones[0]), *tones])[truth]
    return values + np.random.default_rng(seed).normal(0, noise, values.shape)


def strokes_on(truth):
    inner = ndimage.minimum_filter(truth, 5) == ndimage.maximum_filter(truth, 5)
    return np.uint8(truth * inner * (np.indices(truth.shape)[-2] % 16 < 2))


def learnt(draw, **options):
    truths = [blobs(seed, **options) for seed in (1, 2)]
    return hncseg.Examples([(draw(truth), strokes_on(truth)) for truth in truths])


@pytest.fixture(scope="module")
def grains():
    return learnt(grainy)


@pytest.fixture(scope="module")
def tones():
    return learnt(lambda truth: toned(truth, [900, 500]).astype(np.uint16))


def test_texture_alone_tells_classes_apart_in_a_new_picture(grains):
    truth = blobs(3)
    result = hncseg.segment(grainy(truth, 3), examples=grains)
    assert (result.labels == truth).mean() > 0.93
    assert np.array_equal(result.mask, result.labels == 1)


def test_the_cut_shortens_the_outlines(grains, monkeypatch):
    def length():
        return outline_of(hncseg.segment(grainy(blobs(3), 3), examples=grains).labels).sum()

    with_cut = length()
    monkeypatch.setattr("hncseg.image.modes.examples.STIFFNESS", 0)
    assert with_cut < 0.98 * length()


def test_labels_keep_their_numbers_and_a_class_may_be_missing_from_an_example():
    numbers, colours = np.array([0, 3, 40, 63]), [(200, 40, 40), (40, 200, 40), (40, 40, 200)]
    first, second, new = blobs(1), blobs(2) + 1, blobs(3, classes=3)
    examples = hncseg.Examples(
        [(toned(t, colours), numbers[strokes_on(t)]) for t in (first, second)]
    )
    result = hncseg.segment(toned(new, colours, 3), examples=examples, of_class=40)
    assert examples.classes == (3, 40, 63)
    assert (result.labels == numbers[new]).mean() > 0.95
    assert np.array_equal(result.mask, result.labels == 40)


def test_63_classes_with_other_neighbours_than_in_the_example():
    truth = (np.arange(63).reshape(7, 9) + 1).repeat(24, 0).repeat(24, 1)
    colours = list(np.indices((4, 4, 4)).reshape(3, -1).T[:63] * 60.0)
    strokes = truth * (np.indices(truth.shape) % 24 // 8 == 1).all(axis=0)
    examples = hncseg.Examples([(toned(truth, colours, noise=3), strokes)])
    found = hncseg.segment(toned(truth.T, colours, 1, noise=3), examples=examples).labels
    assert (found == truth.T).mean() > 0.85 and len(np.unique(found)) == 63


def test_a_gland_is_found_away_from_its_stroke():
    image, strokes = data.immunohistochemistry(), np.zeros((512, 512), np.uint8)
    strokes[60:64, 20:120], strokes[400:404, 380:480] = 1, 2
    mask = hncseg.segment(image, examples=hncseg.Examples([(image, strokes)])).mask
    brown = ndimage.uniform_filter(image[..., 0].astype(float) - image[..., 2], 15) > 50
    assert brown[300:].sum() > 2000 and mask[300:][brown[300:]].mean() > 0.85


def test_an_empty_picture_is_not_stretched_into_a_full_one(tones):
    empty = toned(np.full((90, 90), 2), [900, 500], 5).astype(np.uint16)
    assert not hncseg.segment(empty, examples=tones).mask.any()


def test_a_picture_unlike_the_examples_has_a_low_confidence(tones):
    like, unlike = (toned(blobs(3), each).astype(np.uint16) for each in ([900, 500], [5000, 2000]))
    assert hncseg.segment(like, examples=tones).confidence > 0.85
    result = hncseg.segment(unlike, examples=tones)
    assert result.confidence < 0.2 and result.notes


def test_own_strokes_are_obeyed_and_teach_the_rest_of_the_picture(tones):
    truth = blobs(3, classes=3)
    image, strokes = toned(truth, [900, 500, 1400]).astype(np.uint16), strokes_on(truth)
    strokes[60:] = 0
    y, x = np.argwhere(ndimage.binary_erosion(truth == 2, iterations=5))[-1]
    strokes[y, x] = 1  # wrong, and still obeyed
    labels = hncseg.segment(image, scribbles=strokes, examples=tones).labels
    assert np.array_equal(labels[strokes > 0], strokes[strokes > 0])
    assert (labels[70:] == 3)[truth[70:] == 3].mean() > 0.8


def test_volumes_with_many_channels_and_thick_slices():
    spectra = list(np.random.default_rng(0).normal(0, 12, (2, 5)))
    first, new = blobs(1, (20, 50, 50)), blobs(2, (13, 41, 60))
    examples = hncseg.Examples([(toned(first, spectra), strokes_on(first))], spacing=(1, 1, 2))
    result = hncseg.segment(toned(new, spectra, 1), spacing=(1, 1, 2), examples=examples)
    assert (result.labels == new).mean() > 0.93


def test_invalid_pixels_have_no_class_and_spoil_none(tones):
    truth = blobs(3)
    image = toned(truth, [900, 500]) / 65535
    image[40:60, 40:70] = np.nan
    labels = hncseg.segment(image, examples=tones).labels
    assert np.array_equal(labels == 0, np.isnan(image))
    assert (labels == truth)[labels > 0].mean() > 0.96


@pytest.mark.parametrize("shape", [(1, 1), (2, 70), (33, 1)])
def test_tiny_pictures(tones, shape):
    assert (hncseg.segment(np.full(shape, 900, np.uint16), examples=tones).labels == 1).all()


def test_tiles_leave_no_seams(grains, monkeypatch):
    image = grainy(blobs(3, (421, 333)), 3)
    whole_picture = hncseg.segment(image, examples=grains).labels
    monkeypatch.setitem(tiles.SIDE, 2, 96)
    assert (hncseg.segment(image, examples=grains).labels != whole_picture).sum() <= 5


@pytest.mark.parametrize(("shape", "spacing"), [((470, 37), (1, 1)), ((9, 130, 11), (2, 1, 1))])
def test_a_window_has_the_features_of_the_whole_picture(shape, spacing):
    space, planes = ScaleSpace(spacing), np.random.default_rng(0).random((2, *shape), np.float32)
    step = space.strides[-1][-2]
    window = (*whole(shape)[:-2], slice(12 * step, 15 * step), whole(shape)[-1])
    outer = space.around(window, REACH, whole(shape))
    levels, own = list(space.levels(planes)), list(space.levels(planes[:, *outer]))
    identity = np.eye(sum(map(len, levels)), dtype=np.float32)
    expected = space.weighed(levels, identity, whole(shape))[window]
    np.testing.assert_allclose(
        space.weighed(own, identity, seen_from(window, outer)), expected, atol=1e-5
    )


def test_instances_split_the_chosen_class():
    y, x = np.indices((90, 140))
    centres = (30, 30), (30, 55), (60, 105)
    truth = 1 + np.any([np.hypot(y - cy, x - cx) < 14 for cy, cx in centres], axis=0)
    image = toned(truth, [50, 200])
    examples = hncseg.Examples([(image, strokes_on(truth))])
    labels = hncseg.segment(image, examples=examples, instances=True, of_class=2).labels
    assert sorted(labels[centre] for centre in centres) == [1, 2, 3] and labels.max() == 3


def test_learning_is_deterministic(grains):
    image = grainy(blobs(3), 3)
    first, again = (hncseg.segment(image, examples=each) for each in (grains, learnt(grainy)))
    assert np.array_equal(first.labels, again.labels) and first.confidence == again.confidence


def test_a_higher_beta_gives_more_of_the_class(grains):
    image = grainy(blobs(3), 3)
    less, usual, more = (
        hncseg.segment(image, examples=grains, beta=b).mask.sum() for b in (-2, 0, 2)
    )
    assert less < usual < more


@pytest.mark.parametrize(
    ("shape", "options", "cause"),
    [
        ((30, 30, 3), {}, "3 channels, and the examples 1"),
        ((30, 30, 30), {}, "a volume"),
        ((30, 30), {"box": (1, 1, 9, 9)}, "no box"),
        ((30, 30), {"of_class": 3}, "have 1, 2"),
        ((30, 30), {"regions": 3}, "not for examples"),
        ((30, 30), {"alpha": 3}, "cannot be combined with alpha"),
    ],
)
def test_refusals(grains, shape, options, cause):
    with pytest.raises(InputError, match=cause):
        hncseg.segment(np.zeros(shape), examples=grains, **options)


def test_poor_examples_are_named():
    image, strokes = grainy(blobs(1)), strokes_on(blobs(1))
    cases = {
        "no examples": [],
        "only class 1": [(image, strokes == 1)],
        "example 2: the scribbles are blank": [(image, strokes), (image, 0 * strokes)],
        "example 1: the scribbles are 140×119": [(image, strokes[1:])],
        "up to 63": [(image, strokes * 32)],
        "example 2: it has 3 channels": [(image, strokes), (np.dstack([image] * 3), strokes)],
    }
    for cause, pairs in cases.items():
        with pytest.raises(InputError, match=cause):
            hncseg.Examples(pairs)


def test_an_example_whose_diagonal_is_missing_teaches_as_well():
    truth, other = blobs(1, (128, 128)), blobs(3)
    image = toned(truth, [900, 500])
    image[np.eye(128, dtype=bool)] = np.nan
    examples = hncseg.Examples([(image, strokes_on(truth))])
    found = hncseg.segment(toned(other, [900, 500], 3), examples=examples)
    assert (found.labels == other).mean() > 0.97


def test_the_scale_of_tones_is_that_of_the_whole_example():
    image = toned(1 + np.tri(128, k=-20, dtype=int), [500, 900])  # a corner is bright
    picture = Picture.from_array(image)
    planes = Measure.of([picture]).planes(picture)
    assert (planes.mean(), planes.std()) == pytest.approx((0, 1), abs=0.03)


def test_an_example_that_is_nearly_all_transparent_is_learnt_from():
    image, strokes = np.zeros((1500, 1500, 2), np.uint8), np.zeros((1500, 1500), np.uint8)
    image[7, 7:9], strokes[7, 7:9] = [(20, 255), (220, 255)], (1, 2)
    examples = hncseg.Examples([(image, strokes)])
    assert examples.classes == (1, 2)
    assert np.isfinite(hncseg.segment(image[:20, :20], examples=examples).confidence)
