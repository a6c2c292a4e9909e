import io
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from hncseg.web import document
from tests.pictures import disc, load, photo, save

DAB = {"label": 1, "width": 6, "points": [26, 18]}
EDGE = {"label": 2, "width": 4, "points": [55, 3, 55, 37]}


@pytest.fixture
def page(edit):
    return edit(str(save("cat.png")))


def levels_of(response):
    return np.frombuffer(response.data, "<f4").reshape(-1, int(response.headers["Grid-Width"]))


def test_the_picture_is_shown_as_it_is(page):
    assert page.open() == {"width": 60, "height": 40, "earlier": None, "warning": None}
    assert np.array_equal(load(io.BytesIO(page.get("pictures/0/image").data)), photo())


def test_a_picture_too_large_for_a_browser_is_shown_smaller(page, monkeypatch):
    monkeypatch.setattr(document, "SHOWN_SIDE", 30)
    monkeypatch.setattr(document, "LOSSLESS_PIXELS", 100)
    shown = Image.open(io.BytesIO(page.get("pictures/0/image").data))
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
    changes = np.zeros((40, 61), bool)
    changes.flat[np.frombuffer(page.ask("outline", **sketch).data, "<u4")] = True
    page.save(**sketch)
    assert np.array_equal(changes.cumsum(axis=1)[:, :-1] % 2 * 255, load("out/cat_mask.png"))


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


def test_a_changed_file_is_read_again_only_when_the_page_opens_it(page):
    page.open()
    os.utime(save("cat.png", photo()[:30]), ns=(0, 0))
    page.save()
    assert load("out/cat_mask.png").shape == (40, 60)
    assert page.open()["height"] == 30


@pytest.mark.parametrize(
    "wrong",
    [
        *({"strokes": [DAB | part]} for part in ({"label": 3}, {"width": 0}, {"width": "6"})),
        *({"strokes": [DAB | {"points": p}]} for p in ([], [1], [1, None], [1, float("nan")])),
        *({"strokes": strokes} for strokes in (None, [None], [{}])),
        *({"box": box} for box in ([1, 2, 3], [9, 9, 9, 20], [70, 50, 90, 60], "1234", 7)),
        *({"base": base} for base in ("not base 64", "AAAA", 7)),
        *({"beta": beta} for beta in (None, "1", float("inf"), 10**400)),
    ],
    ids=lambda wrong: str(wrong)[:60],
)
def test_a_malformed_request_is_explained_and_writes_nothing(page, wrong):
    refused = page.save(**wrong)
    assert refused.status_code == 400
    assert "\n" not in refused.json["error"]
    assert not Path("out").exists()
