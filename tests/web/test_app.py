import io
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from hncseg.web import showing
from tests.pictures import disc, load, photo, save
from tests.web.sketches import DAB, EDGE, labels_of, thing


@pytest.fixture
def page(edit):
    return edit(str(save("cat.png")))


def levels_of(response):
    return np.frombuffer(response.data, "<f4").reshape(-1, int(response.headers["Grid-Width"]))


def test_the_picture_is_shown_as_it_is(page):
    about = page.open()
    assert [about[key] for key in ("width", "height", "earlier", "warning")] == [60, 40, None, None]
    assert np.array_equal(load(io.BytesIO(page.ask("image").data)), photo())


def test_a_picture_too_large_for_a_browser_is_shown_smaller(page, monkeypatch):
    monkeypatch.setattr(showing, "SHOWN_SIDE", 30)
    monkeypatch.setattr(showing, "LOSSLESS_PIXELS", 100)
    shown = Image.open(io.BytesIO(page.ask("image").data))
    assert (shown.format, shown.size, page.open()["width"]) == ("JPEG", (30, 20), 60)


def test_levels_put_the_object_below_zero_and_obey_the_strokes(page):
    levels = levels_of(page.ask("levels", strokes=[DAB, EDGE]))
    assert ((levels < 0) == disc()).mean() > 0.95
    assert (levels[18, 26], levels[20, 55]) == (-np.inf, np.inf)
    assert not np.isnan(levels).any()


@pytest.mark.parametrize("beta", [-3.5, 0, 3.5])
def test_the_outline_is_that_of_the_saved_mask(page, beta):
    sketch = {"strokes": [DAB, EDGE], "beta": beta}
    page.ask("levels", **sketch)
    shown = labels_of(page.ask("outline", **sketch), (40, 60))
    page.save(**sketch)
    assert np.array_equal(shown * 255, load("out/cat_mask.png"))


@pytest.mark.parametrize("shape", [(1, 1), (20, 30)])
def test_a_flat_picture_has_an_empty_mask(edit, shape):
    page = edit(str(save("flat.png", np.full(shape, 90, np.uint8))))
    assert not (levels_of(page.ask("levels")) < 0).any()
    assert page.ask("outline").data == b""


def test_a_bad_file_in_a_folder_fails_alone(edit):
    save("in/b.png")
    Path("in/a.png").write_text("no picture")
    page = edit("in")
    assert "in/a.png" in page.open(0)["error"]
    assert page.open(1)["width"] == 60


def test_nothing_is_answered_or_saved_for_pixels_that_the_file_no_longer_has(page):
    page.open()
    os.utime(save("cat.png", photo()[:30]), ns=(0, 0))
    for route in ("levels", "outline", "image", "save"):
        assert page.ask(route).json["changed"]
    assert not Path("out").exists()
    assert page.open()["height"] == 30


@pytest.mark.parametrize(
    "wrong",
    [
        *({"strokes": [DAB | part]} for part in ({"label": 3}, {"width": 0}, {"width": "6"})),
        *({"strokes": [DAB | {"points": p}]} for p in ([], [1], [1, None], [1, float("nan")])),
        *({"strokes": strokes} for strokes in (None, [None], [{}])),
        *({"box": box} for box in ([1, 2, 3], [9, 9, 9, 20], [70, 50, 90, 60], "1234", 7)),
        *({"base": base} for base in ("not base 64", "AAAA", 7)),
        *({"objects": objects} for objects in (None, [{}], [thing(2)], [thing(), thing()])),
        *(
            {"objects": [thing(**part)]}
            for part in ({"name": 7}, {"colour": "red"}, {"label": 256})
        ),
        *({"objects": [thing(name="x" * 201)]}, {"channels": ["9"]}, {"stain": "tea"}),
        *({"beta": beta} for beta in (None, "1", float("inf"), 10**400)),
    ],
    ids=lambda wrong: str(wrong)[:60],
)
def test_a_malformed_request_is_explained_and_writes_nothing(page, wrong):
    refused = page.save(**wrong)
    assert refused.status_code == 400
    assert "\n" not in refused.json["error"]
    assert not Path("out").exists()
