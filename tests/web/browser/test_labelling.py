"""Several objects, classes from examples, stacks, contrast and the cut-out."""

import json
from pathlib import Path

import numpy as np
import pytest
import tifffile
from playwright.sync_api import expect

from tests.pictures import disc, load, save
from tests.web.browser.driver import Editor
from tests.web.browser.scene import CORNER, LEFT, RIGHT, centres, colours, pixels, scene

pytestmark = pytest.mark.browser


def rows(editor):
    return editor.page.locator("#objects span")


def tints(editor, *points):
    """The colour over each point, as "green", "red", "blue" or ""."""
    found = colours(editor, "mask", points)
    return [["red", "green", "blue"][each[:3].argmax()] * bool(each[3]) for each in found]


@pytest.fixture
def folder(serve):
    save("in/a.png", scene()), save("in/b.png", scene()[::-1, ::-1])


def test_objects_are_added_named_selected_and_deleted_with_undo(editor):
    keys = editor.page.keyboard
    editor.draw("Object", (60, 80), (80, 80))
    keys.press("a")
    editor.drag((160, 80), (180, 80))
    editor.name("big dog")
    editor.settle()
    assert tints(editor, LEFT, RIGHT, CORNER) == ["green", "blue", ""]
    editor.draw("Select", LEFT)
    editor.name("cat")
    expect(rows(editor)).to_have_text(["cat", "big dog"])
    keys.press("x")
    expect(rows(editor)).to_have_text(["big dog"])
    for expected in ["cat", "big dog"], ["Object 1", "big dog"]:
        keys.press("Control+z")
        expect(rows(editor)).to_have_text(expected)
    editor.save()
    labels = tifffile.imread("out/scene_labels.tif")
    assert [labels[y, x] for x, y in (LEFT, RIGHT, CORNER)] == [1, 2, 0]


def test_a_saved_object_can_be_recoloured_and_deleted(editor):
    editor.draw("Object", LEFT)
    editor.page.keyboard.press("a")
    editor.drag(RIGHT)
    editor.save()
    editor.page.reload()
    editor.settle()
    with editor.page.expect_response("**/marks"):
        editor.page.fill("#colour", "#ff0000")
    editor.page.wait_for_timeout(200)
    assert colours(editor, "marks", [LEFT]).tolist() == [[255, 0, 0, 255]]
    editor.button("Delete it").click()
    editor.save()
    assert set(load("out/scene_scribbles.png").flat) == {0, 3}
    assert colours(editor, "marks", [LEFT, RIGHT])[:, 3].tolist() == [0, 255]


def test_names_carry_over_through_a_folder(folder, serve, new_page):
    editor = Editor(new_page(), serve("in"))
    editor.draw("Object", LEFT)
    editor.name("cat")
    editor.page.keyboard.press("a")
    editor.drag(RIGHT)
    editor.name("dog")
    editor.button("Save and go on").click()
    editor.arrive("b.png")
    expect(rows(editor)).to_have_text(["dog"])

    later = Editor(new_page(), serve("in/b.png"))
    later.button("cat").click()
    later.save()
    stored = json.loads(Path("out/annotations.json").read_bytes())
    assert [each["name"] for each in stored["categories"]] == ["cat", "dog"]
    assert [(a["image_id"], a["category_id"]) for a in stored["annotations"]] == [
        (1, 1),
        (1, 2),
        (2, 1),
    ]


def test_strokes_on_one_picture_give_a_guess_on_the_next(folder, serve, new_page):
    editor = Editor(new_page(), serve("in", examples=[""]))
    expect(editor.page.locator("#prompt")).to_contain_text("two classes")
    editor.draw("Class", (50, 80), (90, 80))
    editor.name("disc")
    editor.page.keyboard.press("s")
    editor.drag((10, 140), (230, 140))
    editor.button("Save and go on").click()
    editor.arrive("b.png")
    expect(rows(editor)).to_have_text(["disc", "Class 2"])
    assert tints(editor, LEFT, RIGHT, CORNER) == ["green", "green", "red"]


def test_the_page_is_usable_and_says_why_while_an_answer_is_slow(editor):
    page, held = editor.page, []
    page.route("**/levels", lambda route: held.append(route), times=1)
    page.route("**/activity", lambda route: route.fulfill(json={"text": "Loading the model…"}))
    editor.draw("Object", LEFT)
    expect(page.locator("#prompt")).to_have_text("Loading the model…")
    editor.draw("Background", (150, 80), (190, 80))
    editor.says("Draft kept")
    held.pop().continue_()
    editor.settle()
    expect(page.locator("#prompt")).to_have_text("")


def test_a_bright_patch_leaves_a_deep_picture_visible_and_contrast_can_be_set(serve, new_page):
    values = np.tile(np.linspace(0, 600, 240), (160, 1)).astype(np.uint16)
    values[20:32, 20:32] = 60_000
    editor = Editor(new_page(), serve(str(save("deep.png", values))))
    page = editor.page
    assert pixels(editor)[100, [0, 120, 239], 0] == pytest.approx([0, 128, 255], abs=2)
    with page.expect_response("**/image"):
        page.get_by_role("spinbutton", name="White").fill("1200")
    page.wait_for_timeout(200)
    assert pixels(editor)[100, 239, 0] == pytest.approx(128, abs=2)
    editor.says("")
    page.get_by_role("radio", name="Levels").check()
    expect(page.get_by_role("img", name="Colour key")).to_be_visible()


def test_the_page_and_the_channel_of_a_stack_are_chosen(serve, new_page):
    discs = np.array([[disc(160, 240, (y, x), 25) for x in (70, 170)] for y in (40, 80, 120)])
    noise = np.random.default_rng(0).integers(0, 40, discs.shape)
    values = (500 * discs + noise).astype(np.uint16)
    tifffile.imwrite("stack.tif", values, imagej=True, metadata={"axes": "ZCYX"})
    editor = Editor(new_page(), serve("stack.tif"))
    for key in "kk":
        editor.page.keyboard.press(key)
    expect(editor.page.locator("#page")).to_have_value("2")
    editor.page.get_by_role("combobox", name="Channel").select_option("Channel 2")
    assert "--channel 2 --page 2 " in editor.save()
    assert np.array_equal(pixels(editor)[..., 0] > 128, discs[2, 1])
    assert ((load("out/stack_page_2/stack_mask.png") > 0) == discs[2, 1]).mean() > 0.99


@pytest.mark.parametrize(("backdrop", "ground"), [("White", 255), ("Black", 0)])
def test_the_preview_is_the_saved_cut_out_on_a_backdrop(editor, backdrop, ground):
    editor.save()
    with editor.page.expect_response("**/cutout"):
        editor.page.keyboard.press("2")
    editor.page.get_by_role("radio", name=backdrop).check()
    editor.page.wait_for_selector("#stage[aria-busy=false]")
    saved = load("out/scene_cutout.png").reshape(-1, 4)
    expected = ground + saved[:, 3:] / 255 * (saved[:, :3] - float(ground))
    shown = colours(editor, "mask", centres())
    assert (shown[:, 3] == 255).all() and abs(shown[:, :3] - expected).mean() < 1
