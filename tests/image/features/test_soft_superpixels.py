import numpy as np

from hncseg.image.features.affinities import OWN_SAY, Affinities
from hncseg.image.features.soft_superpixels import SoftSuperpixels
from tests.pictures import disc

DARK = disc(56, 70, (30, 35), 20)
SHADES = np.random.default_rng(0).normal(20 * DARK[None], 0.5).astype(np.float32)


def test_superpixels_share_out_each_cell_and_keep_to_one_side_of_an_edge():
    superpixels = SoftSuperpixels.of(SHADES, (8, 10))
    assert np.allclose(superpixels.spread(np.ones(80)), 1, atol=1e-5)
    assert np.isclose(superpixels.sizes.sum(), DARK.size)
    assert np.array_equal(superpixels.spread(superpixels.means(DARK[None])[:, 0]) > 0.5, DARK)


def test_affinities_average_by_the_kernels_formula():
    rng = np.random.default_rng(0)
    points, gains, areas, values = (rng.random(s) for s in ((30, 4), (2, 4), 30, (30, 3)))
    means = Affinities.of(points, gains, areas).means(values)
    for found, gain in zip(means, gains, strict=True):
        weights = (1 + np.square((points[:, None] - points) * gain).sum(axis=-1)) ** -4.0
        np.fill_diagonal(weights, OWN_SAY)
        assert np.allclose(found, weights * areas @ values / (weights @ areas)[:, None])
