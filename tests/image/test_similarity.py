import itertools

import numpy as np
import pytest

import hncseg
from hncseg.image.features.node_weights import local_entropy
from hncseg.image.picture import Picture


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("neighbors", [4, 8])
@pytest.mark.parametrize(("similarity", "power"), [("exponential", 1), ("gaussian", 2)])
def test_alpha_gives_the_literal_formula(similarity, power, neighbors, channels):
    image = np.random.default_rng(0).integers(30, 200, (5, 4, channels)).astype(np.uint8)
    f = (image - image.min()) / np.ptp(image)
    expected = np.zeros((20, 20))
    for (i, p), (j, q) in itertools.permutations(enumerate(np.ndindex(5, 4)), 2):
        if (length := np.hypot(*np.subtract(p, q))) < (1.1 if neighbors == 4 else 1.5):
            expected[i, j] = np.exp(-7 * np.linalg.norm(f[p] - f[q]) ** power) / length
    graph = hncseg.pixel_graph(image, similarity=similarity, alpha=7, neighbors=neighbors)
    np.testing.assert_allclose(graph.to_scipy().toarray(), expected, rtol=1e-12)


@pytest.mark.parametrize("alpha", [None, 30])
def test_the_graph_does_not_depend_on_how_the_values_are_stored(alpha):
    grey = np.random.default_rng(1).integers(0, 256, (9, 8)).astype(np.uint8)
    expected = hncseg.pixel_graph(grey, alpha=alpha).weights
    for same in grey + 30000.0, grey * 1e-9, grey.astype(np.int16) - 128, np.dstack([grey] * 3):
        np.testing.assert_allclose(hncseg.pixel_graph(same, alpha=alpha).weights, expected, 1e-4)


def test_absent_pixels_keep_their_number_and_lose_their_edges():
    image = np.arange(12.0).reshape(3, 4)
    image[1, 2] = np.nan
    assert np.flatnonzero(hncseg.pixel_graph(image).degrees == 0).tolist() == [6]


def test_features_replace_the_pixels():
    rng = np.random.default_rng(2)
    image, features = rng.random((6, 7)), rng.random((6, 7, 3)).astype(np.float32)
    found = hncseg.pixel_graph(image, features=features, alpha=2)
    np.testing.assert_allclose(found.weights, hncseg.pixel_graph(features, alpha=2).weights)


def test_entropy_is_that_of_the_grey_levels_in_a_9_by_9_window():
    image = np.random.default_rng(3).integers(0, 6, (14, 15)).astype(np.uint8) * 40
    found = local_entropy(Picture.from_array(image))
    for y, x in (7, 7), (0, 0), (13, 5):
        window = image[max(y - 4, 0) : y + 5, max(x - 4, 0) : x + 5]
        shares = np.unique(window, return_counts=True)[1] / window.size
        assert found[y, x] == pytest.approx(-shares @ np.log2(shares))
