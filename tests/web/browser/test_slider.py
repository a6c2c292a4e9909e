"""The slider and the outline's geometry, on level images that the tests supply."""

from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from hncseg.io.caption import Caption
from tests.web.browser.driver import Editor
from tests.web.browser.scene import HEIGHT, WIDTH, in_mask

pytestmark = pytest.mark.browser

# Upright bands, each an eighth of the picture, that join the mask from left to right.
BANDS = np.float32([-np.inf, -3, -1, -0.0003, 0.5, np.nextafter(np.float32(0.5), 1), 2, np.inf])
BAND_CENTRES = [((k + 0.5) * WIDTH / 8, HEIGHT / 2) for k in range(8)]


@pytest.fixture
def banded(serve, new_page):
    page = new_page()
    levels = {"body": BANDS.repeat(30).tobytes() * 160, "headers": {"Grid-Width": "240"}}
    page.route("**/levels", lambda route: route.fulfill(**levels))
    page.route("**/outline", lambda route: route.fulfill(status=204))  # so the chain's mask stays
    page.route("**/activity", lambda route: None)
    return Editor(page, serve(), "draft")


def bands_shown(editor):
    shown = in_mask(editor, *BAND_CENTRES)
    assert shown == sorted(shown, reverse=True)
    return sum(shown)


def test_dragging_grows_the_mask_without_asking_the_server(banded):
    page, requests, seen = banded.page, [], []
    track = page.locator("#slider").bounding_box()
    page.mouse.move(track["x"] + track["width"] / 3, track["y"] + 30)
    page.mouse.down()
    banded.frame()
    page.on("request", lambda request: requests.append(request.url))
    for share in (0, 0.25, 0.45, 0.65, 1, 0.502):
        page.mouse.move(track["x"] + share * track["width"], track["y"] + 30)
        seen.append(bands_shown(banded))
    page.wait_for_timeout(400)
    assert (seen, requests) == ([1, 2, 3, 6, 7, 4], [])
    expect(page.locator("#beta")).to_have_value("0")  # it snaps to the default
    page.mouse.move(track["x"], track["y"] + 30)
    with page.expect_request("**/outline"):
        page.mouse.up()


def test_steps_visit_every_breakpoint_however_close(banded):
    page = banded.page
    page.get_by_role("slider", name="Shrink or grow").press("Shift+ArrowLeft")
    for passed in range(7):
        assert bands_shown(banded) == passed + 1
        assert (BANDS.astype(float) < float(page.input_value("#beta"))).sum() == passed + 1
        area = f"{(passed + 1) / 8:.1%}"
        expect(page.locator("#place")).to_have_text(f"Breakpoint {passed} of 6 · area {area}")
        page.keyboard.press("ArrowRight" if passed % 2 else ".")
    assert bands_shown(banded) == 7
    page.keyboard.press("d")
    assert bands_shown(banded) == 4


def test_beta_can_be_typed(banded):
    number = banded.page.get_by_role("spinbutton", name="β")
    number.clear()
    number.press_sequentially("-1.25")
    assert bands_shown(banded) == 2
    banded.save()
    assert Caption.read(Path("out/scene_scribbles.png")).objects[0].beta == -1.25


def test_beta_is_part_of_the_history(banded):
    page, track = banded.page, banded.page.locator("#slider").bounding_box()
    page.mouse.click(track["x"] + 0.25 * track["width"], track["y"] + 30)
    for keys, count in (("Control+z", 4), ("Control+y", 2), ("Delete", 4), ("Control+z", 2)):
        page.keyboard.press(keys)
        page.wait_for_selector("#stage:not([data-progress=solving])")
        assert bands_shown(banded) == count
        assert (page.input_value("#beta") == "0") == (count == 4)


@pytest.mark.parametrize("density", [0, 0.1, 0.5, 0.9, 1])
def test_the_outline_encloses_exactly_the_masks_pixels(editor, density):
    levels = np.where(np.random.default_rng(0).random((23, 31)) < density, -1, 1)
    inside = editor.page.evaluate(
        """async ([values, width]) => {
          const main = document.querySelector("script").src;
          const { Chain } = await import(new URL("model/chain.js", main));
          const { trace } = await import(new URL("stage/trace.js", main));
          const path = trace(new Chain({ values, width }, [-4, 4]).maskAt(0));
          const context = new OffscreenCanvas(1, 1).getContext("2d");
          return values.map((_, k) =>
            context.isPointInPath(path, (k % width) + 0.5, Math.floor(k / width) + 0.5, "evenodd"));
        }""",
        [levels.ravel().tolist(), 31],
    )
    assert inside == (levels < 0).ravel().tolist()
