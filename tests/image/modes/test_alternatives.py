import numpy as np

from hncseg.image.modes.alternatives import distinct_betas


def test_alternatives_are_the_distinct_sets_most_distinct_first():
    levels = np.repeat([-np.inf, -1, 0.5, 0.51, 2, np.inf], [100, 900, 1, 200, 3000, 9000])
    sizes = [np.count_nonzero(levels < beta) for beta in distinct_betas(levels, 0, 9)]
    assert sizes == [100, 4201, 1201]
