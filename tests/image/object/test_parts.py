"""The finder's kernels, against SciPy and plain loops."""

import itertools

import numpy as np
import pytest
from scipy import ndimage
from scipy.sparse import csgraph

from hncseg.image.grid.lattice import Lattice
from hncseg.image.object.alternatives import distinct_betas
from hncseg.image.object.blending import blended
from hncseg.image.object.blocks import Blocks, bounds, grown, whole
from hncseg.image.object.merging import merged
from hncseg.image.object.paths import attached, flooded, geodesic, parts

SHAPES = [(23, 31), (1, 40), (7, 9, 11)]


def sides(shape):
    return Lattice.build(shape, 2 * len(shape))


@pytest.mark.parametrize("shape", SHAPES)
def test_blocks_pool_their_own_pixels(shape):
    rng = np.random.default_rng(0)
    pixels = rng.integers(0, 256, (*shape, 3), np.uint8)
    window = tuple(slice(size // 5, size) for size in shape)
    blocks = Blocks.about(25, window, None)
    cells = [
        pixels[blocks.pixels_of(tuple(slice(at, at + 1) for at in index))].reshape(-1, 3)
        for index in itertools.product(*map(range, blocks.shape))
    ]
    assert sum(map(len, cells)) == pixels[window].size // 3
    which = np.flatnonzero(rng.random(blocks.count) < 0.6)
    assert np.allclose(blocks.means(pixels), [cell.mean(axis=0) for cell in cells])
    assert np.array_equal(blocks.means(pixels, which), blocks.means(pixels)[which])
    bits = blocks.unions(pixels[..., 0] // 250)
    assert bits.tolist() == [np.bitwise_or.reduce(cell[:, 0] // 250) for cell in cells]


def test_blocks_are_cubes_in_space():
    blocks = Blocks.about(8000, whole((40, 400, 400)), (10, 1, 1))
    assert blocks.shape == (20, 20, 20)


@pytest.mark.parametrize("shape", SHAPES)
def test_grown_and_bounds(shape):
    values = np.random.default_rng(0).random(shape)
    assert np.array_equal(grown(values, 2), ndimage.maximum_filter(values, 5))
    for steps in np.random.default_rng(0).integers(14, size=(20, values.ndim)):
        expected = ndimage.maximum_filter(values, 2 * steps + 1, mode="nearest")
        assert np.array_equal(grown(values, tuple(steps)), expected)
    assert bounds(values > 0.9) == ndimage.find_objects((values > 0.9).astype(int))[0]


@pytest.mark.parametrize("shape", SHAPES)
def test_paths(shape):
    rng, grid = np.random.default_rng(0), sides(shape)
    graph = grid.graph(rng.random(len(grid.u)) ** 4 + 1e-6)
    seeds, heights = rng.random(grid.n_nodes) < 0.05, rng.random(grid.n_nodes)
    shortest = csgraph.dijkstra(graph.to_scipy(), indices=np.flatnonzero(seeds), min_only=True)
    assert np.allclose(geodesic(graph, graph.weights, seeds), shortest)
    for level in (0.3, 0.6):
        low = heights < level
        labels = ndimage.label(low.reshape(shape))[0].ravel()
        wet = np.isin(labels, labels[seeds & low])
        assert np.array_equal(flooded(graph, heights, seeds) < level, wet)
        assert np.array_equal(attached(graph, low, seeds), wet)
        assert np.array_equal(
            np.unique(parts(graph, low)[low], return_inverse=True)[1] + 1, labels[low]
        )


def test_merged_groups_are_connected_and_keep_to_one_side_of_an_edge():
    rng, shape = np.random.default_rng(0), (60, 80)
    y, x = np.indices(shape)
    dark = np.hypot(y - 30, x - 35) < 20
    features = [100 * dark + rng.normal(size=shape), y / 5, x / 5]
    member = merged(sides(shape), [values.ravel() for values in features], 100).reshape(shape)
    assert 70 <= member.max() + 1 <= 105
    for group in range(member.max() + 1):
        assert ndimage.label(member == group)[1] == 1 and np.ptp(dark[member == group] * 1) == 0


def test_blending_reads_from_blocks_of_the_same_colour():
    values = np.array([[-1.0, 1.0]] * 2)
    between, colours = np.full((2, 3), 0.5, np.float32), np.array([[-9.0], [0], [9]])
    assert np.allclose(
        blended(values, 9 * values[..., None], between, colours, 2), [-1, 0, 1], atol=0.05
    )


def test_alternatives_are_the_distinct_sets_most_distinct_first():
    levels = np.repeat([-np.inf, -1, 0.5, 0.51, 2, np.inf], [100, 900, 1, 200, 3000, 9000])
    sizes = [np.count_nonzero(levels < beta) for beta in distinct_betas(levels, 0, 9)]
    assert sizes == [100, 4201, 1201]
