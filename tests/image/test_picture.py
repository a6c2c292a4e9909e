import numpy as np
import pytest

from hncseg.errors import InputError
from hncseg.image.features.given import features_on, principal_channels
from hncseg.image.picture import Picture


def test_transparent_and_nan_pixels_are_not_valid():
    grey_alpha = [[[1, 0], [np.nan, 1], [3, 0.5]]]
    assert Picture.from_array(grey_alpha).valid.tolist() == [[False, False, True]]


@pytest.mark.parametrize("image", [[], [1, 2], [["a"]], np.zeros((2, 2, 2, 2))])
def test_what_is_no_image_is_refused(image):
    with pytest.raises(InputError):
        Picture.from_array(image)


@pytest.mark.parametrize("cluster", [(1, 1), (1, 2), (2, 1), (2, 2)])
def test_no_hot_or_dead_pixels_set_the_range_of_tones(cluster):
    image = np.random.default_rng(0).uniform(40, 60, (900, 700))
    image[3:6, 4:7], image[-3:, :3] = -200, 900  # things, however small and bright
    for corner, value in ((500, 9), 1e6), ((700, 9), -1e6), ((0, 0), 65535):
        image[*map(slice, corner, np.add(corner, cluster), strict=True)] = value
    assert Picture.from_array(image).tone_range == (-200, 900)


def test_features_are_interpolated_or_averaged_onto_the_picture():
    assert features_on([[0, 4]], (1, 4)).ravel().tolist() == [0, 1, 3, 4]
    assert features_on([[0, 2, 4, 8]], (1, 2)).ravel().tolist() == [1, 6]


@pytest.mark.parametrize(
    ("features", "cause"),
    [
        (np.zeros((8, 3, 4)), "channels first"),
        (np.zeros((4, 3)), "transpose"),
        ([[np.nan]], "finite"),
        ([1, 2], "shape"),
    ],
)
def test_faulty_features_name_the_cause(features, cause):
    with pytest.raises(InputError, match=cause):
        features_on(features, (3, 4))


@pytest.mark.parametrize("grid", [(16, 16), (10, 15)])
@pytest.mark.parametrize("channels", [3, 64])
def test_a_coarse_grid_with_channels_first_is_refused(grid, channels):
    assert features_on(np.zeros((*grid, channels)), (40, 60)).shape == (40, 60, channels)
    with pytest.raises(InputError, match="channels first"):
        features_on(np.zeros((channels, *grid)), (40, 60))


def test_principal_channels_keep_distances_in_a_subspace():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(50, 3)) @ rng.normal(size=(3, 20))
    steps = (
        np.linalg.norm(np.diff(v, axis=0), axis=1) for v in (values, principal_channels(values, 3))
    )
    assert np.allclose(*steps, rtol=1e-4)
