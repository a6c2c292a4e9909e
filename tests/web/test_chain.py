from pathlib import Path

import numpy as np
import pytest

import hncseg
from hncseg.image.hints import Hints
from hncseg.image.modes.object import ObjectMode
from hncseg.image.picture import Picture
from hncseg.image.scene import Scene
from hncseg.image.segment import Posed
from hncseg.metrics.objects import iou
from hncseg.options import GraphOptions, ObjectGoal
from hncseg.web.chain import ObjectChain
from tests.pictures import load

ASTRONAUT = load(Path(__file__).parents[2] / "sample_images/photos/astronaut.jpg")
FRAMED = np.pad(ASTRONAUT, ((20, 20), (9, 9), (0, 0)), constant_values=255)
HINTS = [Hints(), Hints(fg=[(220, 120)]), Hints(box=(20, 10, 370, 500))]


def chain_of(scene, hints):
    return ObjectChain(Posed(ObjectMode, scene, ObjectGoal(), hints))


@pytest.mark.parametrize("image", [ASTRONAUT, FRAMED], ids=["bare", "framed"])
@pytest.mark.parametrize("hints", HINTS)
def test_levels_show_the_mask_at_any_beta(image, hints):
    chain = chain_of(Scene.of(Picture(image), GraphOptions()), hints)
    levels = chain.levels()
    assert iou(levels < 0, chain.mask(0)) > 0.999
    for beta in (-1, 2):
        assert iou(levels < beta, chain.mask(beta)) > 0.95


def test_a_scene_that_is_used_again_gives_the_mask_of_segment():
    scene = Scene.of(Picture(ASTRONAUT), GraphOptions())
    for hints in *HINTS, Hints(fg=[(9, 9)]), Hints():
        fresh = hncseg.segment(ASTRONAUT, hints.fg, box=hints.box, beta=0.5).mask
        assert np.array_equal(chain_of(scene, hints).mask(0.5), fresh)
