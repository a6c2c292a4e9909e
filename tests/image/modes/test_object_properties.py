"""What holds for any photo: here, seeded crops of the sample photos."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import ndimage

import hncseg
from hncseg.metrics.objects import iou
from tests.pictures import sample_photo

pytestmark = pytest.mark.parametrize("seed", range(6))


def some_photo(rng):
    name = rng.choice(["astronaut.jpg", "coffee.jpg", "camera.jpg", "coins.png"])
    image = sample_photo(name, tuple(rng.integers(150, 420, 2).tolist()))
    top, left = rng.integers(30, size=2)
    return image[top:, left:]


def some_points(rng, where, count):
    return [tuple(place[::-1]) for place in rng.choice(np.argwhere(where), count).tolist()]


def some_hints(rng, image, seed):
    height, width = image.shape[:2]
    click, box = (
        (width // 2, int(rng.integers(height // 4, height // 2))),
        (9, 7, width - 30, height - 9),
    )
    return [{}, {"fg": [click]}, {"box": box}][seed % 3]


def test_a_frame_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    image = some_photo(rng)
    rows, columns = [(1, 1), (4, 4), (35, 0), (20, 20), (0, 60), (2, 2)][seed]
    margins = (rows, rows), (columns, columns)
    framed = np.pad(image, (*margins, (0, 0)), constant_values=rng.choice([0, 128, 255]))
    hints = some_hints(rng, image, seed)
    moved = {
        k: (np.reshape(v, (-1, 2)) + np.array([columns, rows])).reshape(np.shape(v))
        for k, v in hints.items()
    }
    expected = np.pad(hncseg.segment(image, **hints).mask, margins)
    assert np.array_equal(hncseg.segment(framed, **moved).mask, expected)


def test_a_flip_or_a_turn_only_moves_the_mask(seed):
    image = some_photo(np.random.default_rng(seed))
    mask = hncseg.segment(image).mask
    for change in np.fliplr, np.flipud, np.rot90:
        assert iou(hncseg.segment(change(image)).mask, change(mask)) > 0.99


def test_full_size_masks_are_nested(seed):
    rng = np.random.default_rng(seed)
    image = some_photo(rng)
    hints = some_hints(rng, image, seed)
    betas = np.sort(np.append(rng.uniform(-4, 4, 5), rng.uniform(-0.1, 0.1, 3)))
    masks = [hncseg.segment(image, beta=beta, **hints).mask for beta in betas]
    assert all(larger[smaller].all() for smaller, larger in pairwise(masks))
    assert masks[0].sum() < masks[-1].sum()


def test_a_background_mark_never_grows_the_mask(seed):
    rng = np.random.default_rng(seed)
    image = some_photo(rng)
    hints = some_hints(rng, image, seed)
    masks, marks = [hncseg.segment(image, **hints).mask], []
    for where in ~masks[0], masks[0], ~masks[0], masks[0]:
        marks += some_points(rng, where, 1)
        masks.append(hncseg.segment(image, bg=marks, **hints).mask)
    assert all(before[after].all() for before, after in pairwise(masks))
    assert masks[-1].sum() < masks[0].sum()


def test_a_click_on_the_mask_keeps_its_part(seed):
    rng = np.random.default_rng(seed)
    image = some_photo(rng)
    parts = ndimage.label(hncseg.segment(image).mask)[0]
    part = parts == 1 + np.bincount(parts.ravel())[1:].argmax()
    click = some_points(rng, ndimage.binary_erosion(part, iterations=3), 1)
    assert hncseg.segment(image, fg=click).mask[part].mean() > 0.9
