import numpy as np

from hncseg.image.refine.votes import vote


def test_a_place_between_cells_goes_with_those_of_its_colour():
    labels, guide = np.array([[4, 7]] * 2), np.float32([[[-9], [9]]] * 2)
    between = [np.float32([0.5]), np.float32([0.5] * 3)]
    winners, shares = vote(labels, guide, between, 2, np.arange(3), np.array([[-9.0], [9], [0]]))
    assert winners[:2].tolist() == [4, 7] and np.allclose(shares, [1, 1, 0.5], atol=0.05)
