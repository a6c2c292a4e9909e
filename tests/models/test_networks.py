"""The real networks, which `make test-models` downloads."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw

import hncseg as library
from hncseg.errors import HncsegError
from hncseg.image.features.networks.checkpoints import folders_of
from hncseg.image.hints import Hints, MarkedObject
from hncseg.image.picture import Picture
from hncseg.image.segment import segment_picture
from hncseg.metrics.objects import iou
from hncseg.options import Settings
from tests.pictures import load, sample_photo, save, tree

pytestmark = pytest.mark.models

CUP = (150, 12, 420, 310)


@pytest.fixture(scope="module")
def coffee():
    return sample_photo("coffee.jpg", (600, 400))


@pytest.fixture(scope="module")
def astronaut():
    return sample_photo("astronaut.jpg", (512, 512))


def command(*arguments, stdin=None, **environment):
    line = [sys.executable, "-m", "hncseg", "segment", *map(str, arguments)]
    return subprocess.run(line, input=stdin, capture_output=True, env=os.environ | environment)


def test_the_astronaut_has_a_head_and_no_flag(astronaut):
    result = library.segment(astronaut, model="fast")
    assert result.mask[[50, 130, 330], [220, 225, 200]].all()  # hair, face, suit
    assert not result.mask[[60, 60], [40, 330]].any()  # flag, backdrop
    assert result.confidence > 0.5


@pytest.mark.parametrize("model", ["fast", "best"])
def test_a_box_takes_the_cup_from_its_saucer_of_the_same_colour(coffee, model):
    mask = library.segment(coffee, box=CUP, model=model).mask
    assert mask[[40, 150, 240], [290, 290, 280]].all()  # inner wall, coffee, outer wall
    assert not mask[[290, 20], [165, 160]].any()  # saucer, table


def test_a_pasted_shape_is_found_from_one_click_in_any_depth_and_in_grey(coffee):
    shape = Image.new("1", (600, 400))
    ImageDraw.Draw(shape).rounded_rectangle((440, 40, 570, 200), 40, fill=1)
    truth = np.array(shape)
    image = np.where(truth[..., None], np.uint8([40, 90, 200]), coffee)
    for form in image, image.astype(np.uint16) * 16 + 900, image[..., 2]:
        assert iou(library.segment(form, fg=[(500, 120)], model="fast").mask, truth) > 0.97


def test_marks_are_obeyed_and_background_marks_only_shrink(astronaut):
    fg, bg, rng = [(225, 130), (200, 330)], [], np.random.default_rng(0)
    mask = library.segment(astronaut, fg, model="fast").mask
    for _ in range(3):
        y, x = rng.choice(np.argwhere(mask))
        bg.append((x, y))
        before, mask = mask, library.segment(astronaut, fg, bg, model="fast").mask
        assert mask[130, 225] and mask[330, 200] and not mask[y, x]
        assert not (mask & ~before).any()


def test_a_frame_changes_nothing(coffee):
    framed = np.pad(coffee, ((25, 25), (25, 25), (0, 0)), constant_values=240)
    plain = library.segment(coffee, [(290, 150), (280, 240)], model="fast").mask
    found = library.segment(framed, [(315, 175), (305, 265)], model="fast").mask
    assert iou(found[25:-25, 25:-25], plain) > 0.99


def test_alternatives_are_nested_and_come_back_by_beta(coffee):
    result = library.segment(coffee, [(290, 150)], model="fast", alternatives=2)
    (_, small), (beta, large) = sorted(result.alternatives, key=lambda pair: pair[0])
    assert large.sum() > small.sum() and not (small & ~large).any()
    assert np.array_equal(
        library.segment(coffee, [(290, 150)], model="fast", beta=beta).mask, large
    )


def test_a_further_click_encodes_nothing(coffee, monkeypatch):
    library.segment(coffee, [(290, 150)], model="fast")
    monkeypatch.setattr("transformers.Sam2Model.get_image_embeddings", None)
    monkeypatch.setattr("transformers.Dinov2Model.forward", None)
    assert library.segment(coffee.copy(), [(290, 150), (100, 250)], model="fast").mask[250, 100]


def test_several_boxes_share_one_encoding(coffee, monkeypatch):
    from transformers import Sam2Model

    calls, encode = [], Sam2Model.get_image_embeddings
    monkeypatch.setattr(
        Sam2Model, "get_image_embeddings", lambda *given: calls.append(1) or encode(*given)
    )
    boxes = [CUP, (325, 235, 390, 284), (20, 20, 50, 50)]
    labels = library.segment(coffee // 2, boxes=boxes, model="fast").labels
    assert len(calls) == 1 and (labels[150, 290], labels[265, 360]) == (1, 2)


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (9, 7)])
def test_tiny_pictures(shape):
    image = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    assert library.segment(image, model="fast").mask.shape == shape
    assert library.segment(image, [(0, 0)], model="fast").mask[0, 0]


def test_a_quiet_pool_and_a_pipe_give_the_same_bytes_offline(tmp_path, coffee, astronaut):
    folders_of(None)
    photo = save(tmp_path / "in/a.png", coffee)
    save(tmp_path / "in/b.png", astronaut)
    options = "--model", "fast", "--save", "mask", "-q"
    pool = command(photo.parent, "-o", tmp_path / "out", "-j", 2, *options, HF_HUB_OFFLINE="1")
    assert (pool.returncode, pool.stderr) == (0, b"")
    piped = command("-", "-o", "-", *options, stdin=photo.read_bytes(), HF_HUB_OFFLINE="1")
    assert (piped.stdout, piped.stderr) == (tree(tmp_path / "out")["a_mask.png"], b"")


def test_without_a_cache_one_line_says_what_is_missing_and_a_folder_serves(tmp_path, coffee):
    photo = save(tmp_path / "a.png", coffee)
    options = photo, "--model", "fast", "-o", tmp_path / "mask.png"
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    refused = command(*options, **offline)
    assert refused.returncode == 1 and refused.stderr.count(b"\n") == 1
    assert b"facebook/sam2.1-hiera-tiny is not in the cache" in refused.stderr
    sam, dino = folders_of(None)
    shutil.copytree(dino, shutil.copytree(sam, tmp_path / "weights") / "dinov2-small")
    assert command(*options, "--weights", tmp_path / "weights", **offline).returncode == 0
    assert iou(load(tmp_path / "mask.png") > 0, library.segment(coffee, model="fast").mask) > 0.99


def test_wrong_weights_are_refused_and_never_filled_in(tmp_path, coffee):
    sam, dino = folders_of(None)
    cases = {
        "lack config.json": {},
        "not those of SAM 2": {"config.json": dino, "model.safetensors": dino},
        "not those of a Sam2Model": {"config.json": sam, "model.safetensors": dino},
        "cannot be loaded": {"config.json": sam, "model.safetensors": None},
    }
    for number, (cause, files) in enumerate(cases.items()):
        (folder := tmp_path / str(number)).mkdir()
        for name, source in files.items():
            (folder / name).write_bytes((source / name).read_bytes() if source else b"cut short")
        with pytest.raises(HncsegError, match=cause):
            library.segment(coffee, box=CUP, model="fast", weights=folder)


def test_an_absent_device_is_named(coffee, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    with pytest.raises(HncsegError, match="no cuda device"):
        library.segment(coffee, model="fast", device="cuda")


def test_a_volume_is_refused_with_the_way_out():
    with pytest.raises(HncsegError, match="--slices"):
        library.segment(np.random.default_rng(0).random((20, 20, 20)), model="fast")


def test_tokens_join_the_features_of_examples_in_a_wider_picture(tmp_path, coffee):
    small, strokes = coffee[::3, ::3], np.zeros((134, 200), np.uint8)
    strokes[45:52, 80:115], strokes[5:10, 160:195], strokes[110:125, 5:15] = 1, 2, 2
    save(tmp_path / "marked/a.png", small)
    save(tmp_path / "marked/a_scribbles.png", strokes)
    wide = save(tmp_path / "wide.png", np.hstack([small, small[:, ::-1]]))
    options = "--examples", tmp_path / "marked", "--model", "fast", "-o", tmp_path / "l.png"
    assert json.loads(command(wide, *options, "--json").stdout)["status"] == "ok"
    twice = np.hstack([strokes, strokes[:, ::-1]])
    assert (load(tmp_path / "l.png") == twice)[twice > 0].mean() > 0.95


def test_dabs_are_taken_as_clicks_in_order():
    photo = sample_photo("astronaut.jpg")
    picture, settings = Picture(photo), Settings.from_keywords(model="fast")
    clicks, strokes = ((180, 90), (120, 280), (330, 60)), np.zeros((400, 400), np.uint8)
    for count, (x, y) in enumerate(clicks, 1):
        strokes[y - 3 : y + 4, x - 3 : x + 4] = 1
        hints = Hints.of_objects([MarkedObject(clicks=clicks[:count])], strokes)
        mask = segment_picture(picture, hints, settings).mask
        assert iou(mask, library.segment(photo, fg=clicks[:count], model="fast").mask) > 0.9
