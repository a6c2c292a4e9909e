import numpy as np
import pytest
from scipy import ndimage
from scipy.sparse import csgraph

from hncseg.image.grid.lattice import Lattice
from hncseg.image.grid.paths import between, flooded, geodesic, geodesic_on_grid


@pytest.mark.parametrize("shape", [(23, 31), (1, 40), (7, 9, 11)])
def test_paths_are_scipys(shape):
    rng, lattice = np.random.default_rng(0), Lattice.build(shape, 2 * len(shape))
    heights, seeds = rng.random(shape), rng.random(shape) < 0.05
    first, second = heights.take(lattice.u), heights.take(lattice.v)
    graph, starts = lattice.graph(abs(first - second)), np.where(seeds, 0, np.inf)
    shortest = csgraph.dijkstra(graph.to_scipy(), indices=np.flatnonzero(seeds), min_only=True)
    assert np.allclose(geodesic(graph, starts.ravel()), shortest)

    steps = (abs(np.diff(heights.swapaxes(0, axis), axis=0)) for axis in range(len(shape)))
    lengths = [np.ascontiguousarray(step, np.float32) for step in steps]
    assert np.allclose(geodesic_on_grid(lengths, starts[None], 40).ravel(), shortest, atol=1e-5)

    springs = np.where(seeds, heights, np.inf).ravel()
    water = flooded(between(graph, heights), springs).reshape(shape)
    for level in (0.3, 0.6):
        labels = ndimage.label(heights < level)[0]
        assert np.array_equal(water < level, np.isin(labels, labels[seeds & (labels > 0)]))
