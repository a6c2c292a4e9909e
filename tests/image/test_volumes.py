"""Volumes from end to end: from Python, and as files through the command line."""

import itertools

import numpy as np
import pytest
import tifffile

import hncseg
from hncseg.metrics.objects import iou
from tests.pictures import hncseg as run
from tests.pictures import load

Z, Y, X = np.indices((12, 36, 44))
BALL = (3 * (Z - 6)) ** 2 + (Y - 17) ** 2 + (X - 24) ** 2 < 12**2  # round, at this spacing:
SPACING = (1, 1, 3)
STACK = np.random.default_rng(0).normal(1000 + 1000 * BALL, 60).astype(np.uint16)
STROKES = np.zeros(BALL.shape, np.uint8)
STROKES[6, 17, 18:30], STROKES[6, 2, 5:40] = 1, 2


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("neighbors", "most_axes"), [(6, 1), (18, 2), (26, 3)])
def test_the_graph_joins_each_pair_of_neighbours_by_the_formula(neighbors, most_axes):
    volume = np.random.default_rng(1).random((3, 4, 5))
    values = (volume - volume.min()) / np.ptp(volume)
    expected = np.zeros((volume.size, volume.size))
    for (i, a), (j, b) in itertools.permutations(enumerate(np.ndindex(volume.shape)), 2):
        step = np.subtract(a, b)
        if abs(step).max() == 1 and np.count_nonzero(step) <= most_axes:
            length = np.linalg.norm(step * (2.0, 0.75, 0.5)) / 0.5
            expected[i, j] = np.exp(-3 * (values[a] - values[b]) ** 2) / length
    options = {"neighbors": neighbors, "similarity": "gaussian", "alpha": 3}
    graph = hncseg.pixel_graph(volume, spacing=(0.5, 0.75, 2), **options)
    assert np.allclose(graph.to_scipy().toarray(), expected)


@pytest.mark.parametrize(
    ("shape", "spacing", "n_nodes"),
    [
        ((6, 7, 3), None, 42),
        ((6, 7, 5), None, 210),
        ((6, 7, 3), (1, 1, 1), 126),
        ((6, 7, 9), (1, 1), 42),
        ((6, 7, 5, 2), None, 210),
    ],
)
def test_what_the_axes_of_an_array_mean(shape, spacing, n_nodes):
    assert hncseg.pixel_graph(np.ones(shape), spacing=spacing).n_nodes == n_nodes


@pytest.mark.parametrize(
    ("image", "options", "message"),
    [
        (STACK, {"spacing": (1, 0, 1)}, "spacing must be"),
        (STACK, {"spacing": 2}, "spacing must be"),
        (STACK[0], {"spacing": SPACING}, "does not suit the shape"),
        (STACK, {"neighbors": 8}, "26 neighbors"),
        (STACK, {"fg": [(3, 4)]}, "3 coordinates"),
        (STACK[None, None], {}, "depth, height, width"),
    ],
)
def test_what_suits_no_volume_is_refused(image, options, message):
    with pytest.raises(hncseg.InputError, match=message):
        hncseg.segment(image, **options)


@pytest.mark.parametrize("neighbors", [6, 18, 26])
@pytest.mark.parametrize(
    "hints",
    [{}, {"fg": [(24, 17, 6)]}, {"box": (9, 2, 1, 39, 32, 11)}, {"scribbles": STROKES}],
    ids=["none", "click", "box", "strokes"],
)
def test_the_ball_is_found(hints, neighbors):
    mask = hncseg.segment(STACK, spacing=SPACING, neighbors=neighbors, **hints).mask
    assert iou(mask, BALL) > 0.95


@pytest.mark.parametrize("criterion", ["nc", "hnc1", "hnc2", "rayleigh", "cheeger"])
def test_the_plain_criteria_find_it_too(criterion):
    found = hncseg.segment(STACK, spacing=SPACING, criterion=criterion, scribbles=STROKES)
    assert np.array_equal(found.mask, BALL)


def test_missing_voxels_are_background():
    stack = np.stack([STACK, STACK], axis=-1).astype(float)
    stack[6, 15:18, 22, 1] = np.nan
    mask = hncseg.segment(stack).mask
    assert not mask[6, 15:18, 22].any()
    assert iou(mask, BALL) > 0.95


def test_every_way_to_give_a_volume_gives_one_mask_with_its_voxel_size():
    imagej = {"axes": "ZYX", "spacing": 1.5, "unit": "um"}
    ome = {"axes": "ZYX", "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 1.5}
    tifffile.imwrite("imagej.tif", STACK, imagej=True, resolution=(2, 2), metadata=imagej)
    tifffile.imwrite("ome.tif", STACK, ome=True, metadata=ome)
    tifffile.imwrite("bare.tif", STACK)
    tifffile.imwrite("strokes.tif", STROKES)
    np.save("array.npy", STACK)
    expected = hncseg.segment(STACK, scribbles=STROKES, spacing=SPACING)
    given = ("--spacing", "0.5,0.5,1.5")
    for arguments in ("imagej.tif",), ("ome.tif",), ("bare.tif", *given), ("array.npy", *given):
        (record,) = run("segment", *arguments, "--scribbles", "strokes.tif", "--json").records
        assert record["nc"] == pytest.approx(expected.nc)
        with tifffile.TiffFile(record["outputs"]["mask"]) as tiff:
            assert np.array_equal(tiff.asarray() == 255, expected.mask)
            assert tiff.imagej_metadata["spacing"] == 1.5
        assert load(record["outputs"]["overlay"]).size > 3 * STACK.size


def test_slices_are_cut_as_the_pictures_that_they_are():
    tifffile.imwrite("stack.tif", STACK[3:10])
    assert run("segment", "stack.tif", "--slices", "--same-hints", "--fg", "24,17").code == 0
    masks = tifffile.imread("hncseg-out/stack_mask.tif") == 255
    assert np.array_equal(masks, [hncseg.segment(z, fg=[(24, 17)]).mask for z in STACK[3:10]])


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (("--fg", "3,4"), "X,Y,Z"),
        (("--neighbors", 4), "neighbors"),
        (("--slices", "--neighbors", 6), "neighbors"),
        (("--slices", "--spacing", "1,1,2"), "--spacing"),
        (("--page", 0, "--fg", "1,2,3"), "2 coordinates"),
        (("-o", "mask.png"), ".tif"),
    ],
)
def test_options_that_make_no_sense_are_named(options, named, tmp_path):
    np.save("stack.npy", STACK)
    result = run("segment", "stack.npy", *options)
    assert result.code
    assert named in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["stack.npy"]
