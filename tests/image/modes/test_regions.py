import numpy as np
import pytest

import hncseg
from hncseg.errors import OptionError
from hncseg.image.features.superpixels import SIGNS
from hncseg.image.weights import fitted
from hncseg.metrics.partitions import region_scores
from tests.scenes import painted, quarters


def covering(result, truth):
    return region_scores(result.labels, [truth])["covering"]


@pytest.mark.parametrize(
    "options",
    [
        {"regions": "auto"},
        {"regions": np.int64(4)},
        {"regions": 4, "method": "spectral"},
        {"regions": 4, "neighbors": 8},
        {"regions": 4, "criterion": "nc"},
        {"regions": 4, "similarity": "exponential", "alpha": 30, "method": "spectral"},
    ],
    ids=str,
)
def test_four_colours_give_four_regions(options):
    result = hncseg.segment(painted(quarters()), **options)
    assert np.unique(result.labels).tolist() == [1, 2, 3, 4]
    assert covering(result, quarters()) > 0.99


@pytest.mark.parametrize("options", [{}, {"criterion": "nc"}], ids=str)
def test_outlines_of_a_large_picture_are_sharp(options):
    truth = quarters(601, 803)
    assert covering(hncseg.segment(painted(truth, 2), regions=4, **options), truth) > 0.999


def test_texture_alone_parts_regions():
    right = np.indices((200, 200))[1] >= 100
    image = np.random.default_rng(0).normal(0, np.where(right, 5, 1))
    assert covering(hncseg.segment(image, regions=2), right) > 0.85


Y, X = np.indices((200, 200))
RIGHT = X >= 70
# For each cue, a border that the others miss, as a function of some noise.
BORDERS = {
    "sharp_edge": lambda noise: 5.5 * (X == 70) + np.tanh((Y - 100) / 6) + noise,
    "broad_edge": lambda noise: 0.55 * np.tanh((X - 70) / 5) + noise,
    "color": lambda noise: np.where(RIGHT, np.sign(noise), noise),
    "texture": lambda noise: np.where(RIGHT, np.sin(2 * Y), np.sin(2 * X)) + 0.5 * noise,
}


@pytest.mark.parametrize("cue", SIGNS)
def test_each_cue_finds_a_border_that_the_others_miss(cue, monkeypatch):
    def mean_covering():
        noises = np.random.default_rng(0).normal(size=(5, *X.shape))
        return np.mean(
            [covering(hncseg.segment(BORDERS[cue](n), regions=2), RIGHT) for n in noises]
        )

    with_it = mean_covering()
    monkeypatch.setitem(fitted("regions"), cue, 0)
    assert with_it > 0.85 > mean_covering()


def test_noise_is_one_region():
    noise = np.random.default_rng(0).random((200, 200))
    assert hncseg.segment(noise, regions="auto").labels.max() == 1


def test_features_stand_in_for_colour():
    result = hncseg.segment(np.zeros((90, 120)), regions=4, features=np.eye(5)[quarters()])
    assert covering(result, quarters()) > 0.99


def test_any_count_read_from_the_hierarchy_is_what_segment_gives():
    image = painted(quarters(), 30)
    hierarchy = hncseg.region_hierarchy(image, 9)
    for k in (1, 2, 5, 9):
        assert np.array_equal(hierarchy.labels(k), hncseg.segment(image, regions=k).labels)


def test_depth_and_offset_change_nothing():
    image = painted(quarters())
    as_bytes, as_words = (hncseg.segment(x, regions=7) for x in (image, image + np.uint16(30000)))
    assert np.array_equal(as_bytes.labels, as_words.labels)


def test_missing_pixels_are_in_no_region():
    image, truth = painted(quarters()).astype(float), quarters()
    image[:9], image[50, 20] = np.nan, np.nan
    truth[:9], truth[50, 20] = 0, 0
    result = hncseg.segment(image, regions=4)
    assert np.array_equal(result.labels == 0, truth == 0) and covering(result, truth) > 0.99


@pytest.mark.parametrize(
    "options", [{"regions": "auto"}, {"regions": 7}, {"regions": 4, "alpha": 9}], ids=str
)
def test_a_frame_is_in_no_region_and_changes_none(options):
    image = painted(quarters(240, 320))
    framed = np.pad(image, ((5, 5), (5, 5), (0, 0)), constant_values=255)
    bare = hncseg.segment(image, **options).labels
    assert np.array_equal(hncseg.segment(framed, **options).labels, np.pad(bare, 5))


def test_regions_nest_at_full_size():
    image = painted(quarters(300, 400), 30)
    coarse, fine = (hncseg.segment(image, regions=k).labels for k in (5, 9))
    assert len(np.unique(coarse * 10 + fine)) == fine.max() == 9


def test_a_volume():
    z, y, x = np.indices((16, 40, 40))
    truth = (z > 6) + 2 * (np.hypot(y - 20, x - 18) < 12)
    volume = np.random.default_rng(0).normal(50 * truth, 5)
    assert covering(hncseg.segment(volume, spacing=(1, 1, 2), regions=4), truth) > 0.99


@pytest.mark.parametrize("shape", [(1, 1), (30, 20)])
def test_a_flat_picture_is_one_region_and_says_so(shape):
    result = hncseg.segment(np.ones(shape), regions=3)
    assert (result.labels == 1).all() and result.nc is None
    assert "flat" in result.notes[0] and "1 of the 3" in result.notes[1]


@pytest.mark.parametrize("width", [3, 12, 300])
def test_more_regions_than_tones_are_given_or_the_shortfall_is_stated(width):
    result = hncseg.segment(np.tile(np.arange(width) * 3 // width, (width // 3, 1)), regions=5)
    count = len(np.unique(result.labels))
    assert count == result.labels.max() and (count == 5 or f"{count} of the 5" in result.notes[0])


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"regions": 0}, "auto or 1 to"),
        ({"regions": 2.5}, "auto or 1 to"),
        ({"regions": "many"}, "auto or 1 to"),
        ({"regions": 3, "beta": 0}, "beta"),
        ({"regions": 3, "alternatives": 2}, "alternatives"),
        ({"regions": 3, "criterion": "hnc1"}, "hnc1"),
        ({"regions": "auto", "alpha": 9}, "alpha"),
        ({"regions": 3, "fg": [(1, 1)]}, "fg"),
    ],
    ids=str,
)
def test_senseless_combinations_are_refused_by_name(options, named):
    with pytest.raises(OptionError, match=named):
        hncseg.segment(painted(quarters()), **options)
