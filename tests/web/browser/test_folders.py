"""Going through a folder, and reviewing one."""

import os
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.pictures import hncseg, load, photo, sample_photo, save
from tests.web.browser.driver import Editor, editor_process
from tests.web.browser.scene import LEFT, RIGHT, in_mask, marks, pixels, scene

pytestmark = pytest.mark.browser

FITS = """() => {
  const list = document.getElementById("pictures");
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  context.font = getComputedStyle(list).font;
  return context.measureText(list.selectedOptions[0].text.split(" · ")[0]).width < list.clientWidth;
}"""


def test_a_long_path_hides_no_name_and_the_list_leaves_the_keys_working(serve, new_page):
    folder = Path("a folder with quite a long name/" * 5).absolute()
    for name in ("img10.png", "img2.png", "Img3.png", f"{'deep/' * 20}img1.png"):
        save(folder / name, scene())
    editor = Editor(new_page(), serve(str(folder)))
    page, names = editor.page, editor.page.locator("#pictures option").all_inner_texts()
    assert [name.split(" · ")[0] for name in names] == [
        "img1.png",
        "img2.png",
        "Img3.png",
        "img10.png",
    ]
    assert page.evaluate(FITS)
    page.focus("#pictures")
    page.select_option("#pictures", label="img2.png")
    editor.arrive("img2.png")
    for key in "b2n":
        page.keyboard.press(key)
    editor.arrive("Img3.png")
    for name in ("Background", "Cut-out"):
        expect(page.get_by_role("radio", name=name, exact=True)).to_be_checked()


def test_saved_work_is_found_when_its_picture_is_named_alone(serve, new_page):
    names = ["ph/a.jpg", "ph/a.png", "ph/sub/c.jpg"]
    for name in names:
        save(name, scene())
    editor = Editor(new_page(), serve("ph"))
    for name in names:
        editor.arrive(name.removeprefix("ph/"))
        editor.draw("Object", LEFT)
        editor.page.keyboard.press("Control+Enter")
    editor.says("Saved")
    for name in names:
        alone = Editor(new_page(), serve(name))
        alone.says("Saved")
        assert marks(alone, LEFT) == [1]


def test_a_picture_that_was_overwritten_meanwhile_shows_its_new_pixels(serve, new_page):
    save("in/a.png", scene()), save("in/b.png", scene())
    editor = Editor(new_page(), serve("in"))
    editor.page.keyboard.press("n")
    editor.arrive("b.png")
    save("in/a.png", photo())
    editor.page.keyboard.press("p")
    editor.arrive("a.png")
    assert np.array_equal(pixels(editor), photo())


def test_a_name_too_long_for_its_results_is_named_and_the_rest_work(serve, new_page):
    long = "b" * 243 + ".png"
    Path("out").mkdir()
    save("in/a.png", scene()), save(f"in/{long}", scene())
    editor = Editor(new_page(), serve("in"))
    editor.save()
    editor.page.keyboard.press("n")
    expect(editor.notice(long)).to_contain_text("too long")


def test_an_empty_compile_cache_is_explained(tmp_path, new_page):
    picture, page = save(tmp_path / "scene.png", scene()), new_page()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    with editor_process(picture, cwd=tmp_path, env=environment) as address:
        page.goto(address)
        expect(page.locator("#prompt")).to_contain_text("This happens once", timeout=60_000)


def test_a_review_goes_from_the_least_confident_and_a_fix_is_saved(serve, new_page):
    save("in/a.png", scene())
    for name in ("astronaut.jpg", "coffee.jpg"):
        save(f"in/{name}", sample_photo(name, (240, 160)))
    records = hncseg("segment", "in", "-o", "out", "--json", "-j", 1).records
    order = [Path(r["input"]) for r in sorted(records, key=lambda record: record["confidence"])]
    editor = Editor(new_page(), serve("in", review=True))
    editor.arrive(order[0].name)
    expect(editor.page.locator(".notice")).to_have_count(0)
    overlay = Path(f"out/{order[0].stem}_overlay.png").read_bytes()
    editor.draw("Background", (100, 80), (140, 80))
    editor.button("Save and go on").click()
    editor.arrive(order[1].name)
    assert load(f"out/{order[0].stem}_mask.png")[80, 120] == 0
    assert Path(f"out/{order[0].stem}_overlay.png").read_bytes() != overlay
    Editor(new_page(), serve("in", review=True)).arrive(order[1].name)


def test_a_result_of_other_options_is_told_apart_and_can_be_seen(serve, new_page):
    hncseg("segment", "scene.png", "--box", "25,30,115,130", "-o", "out")
    editor = Editor(new_page(), serve())
    editor.says("Differs on disk")
    assert in_mask(editor, LEFT, RIGHT) == [True, True]
    editor.button("Show it").click()
    assert in_mask(editor, LEFT, RIGHT) == [True, False]


def test_any_picture_of_a_large_folder_can_be_chosen(serve, new_page):
    Path("in").mkdir()
    for number in range(1, 401):
        Path(f"in/{number}.png").symlink_to("../scene.png")
    editor = Editor(new_page(), serve("in"))
    editor.page.focus("#pictures")
    editor.page.select_option("#pictures", label="399.png")
    editor.arrive("399.png")
    editor.page.keyboard.press("n")
    editor.arrive("400.png")
    expect(editor.page.locator("#pictures")).to_have_text("400.png")
