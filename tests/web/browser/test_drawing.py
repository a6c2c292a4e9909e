from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.ndimage import binary_dilation

from hncseg.io.caption import Caption
from tests.pictures import load
from tests.web.browser.driver import Editor
from tests.web.browser.scene import CORNER, LEFT, RIGHT, centres, in_mask, marks

pytestmark = pytest.mark.browser


def saved_box(editor):
    editor.save()
    return Caption.read(Path("out/scene_scribbles.png")).objects[0].box


def test_strokes_move_the_outline_and_can_be_undone(editor):
    keyboard = editor.page.keyboard
    expect(editor.button("Undo")).to_be_disabled()
    editor.draw("Object", (60, 80), (80, 80))
    editor.draw("Object", (160, 80), (180, 80))
    editor.settle()
    assert in_mask(editor, LEFT, RIGHT, CORNER) == [True, True, False]
    editor.draw("Background", (150, 80), (190, 80))
    editor.settle()
    assert (marks(editor, LEFT, RIGHT), in_mask(editor, LEFT, RIGHT)) == ([1, 2], [True, False])
    for keys, label in (("Control+z", 1), ("Control+Shift+z", 2), ("Control+z", 1)):
        keyboard.press(keys)
        editor.settle()
        assert (marks(editor, RIGHT), in_mask(editor, RIGHT)) == ([label], [label == 1])
    keyboard.press("Delete")
    assert marks(editor, LEFT, RIGHT) == [0, 0]
    expect(editor.button("Redo")).to_be_disabled()
    editor.button("Undo").click()
    assert marks(editor, LEFT, RIGHT) == [1, 1]


def test_the_saved_strokes_and_mask_are_those_on_the_screen(editor):
    editor.draw("Object", (50, 70), (70, 95), (90, 70))
    editor.drag((-5, 150), (120, 140), (250, 20), button="right")
    editor.draw("Eraser", (100, 130), (100, 158))
    editor.save()
    editor.settle()
    saved = load("out/scene_scribbles.png")
    assert set(saved.flat) == {0, 1, 2}
    assert saved[142, 100] == 0
    assert (np.array(marks(editor, *centres())) != saved.ravel()).sum() < 0.1 * (saved > 0).sum()
    shown = np.array(in_mask(editor, *centres()))
    mask = load("out/scene_mask.png") > 0
    under_line = (binary_dilation(mask) & binary_dilation(~mask)).ravel()
    assert np.array_equal(shown[~under_line], mask.ravel()[~under_line])


def test_a_box_is_drawn_adjusted_and_removed(editor):
    editor.draw("Box", (115, 130), (25, 30))
    editor.settle()
    assert in_mask(editor, LEFT, RIGHT) == [True, False]
    assert saved_box(editor) == (25, 30, 115, 130)
    editor.drag((115, 80), (120, 60))
    editor.drag((25, 30), (-9, 20))
    assert saved_box(editor) == (0, 20, 120, 130)
    editor.page.keyboard.press("u")
    assert saved_box(editor) is None


def test_a_click_leaves_the_box_and_a_drag_from_its_middle_moves_it(editor):
    editor.draw("Box", (25, 30), (115, 130))
    ((x, y),) = editor.on_screen((115, 80))
    editor.page.mouse.click(x + 14, y)
    editor.drag(LEFT)
    assert saved_box(editor) == (25, 30, 115, 130)
    editor.drag(LEFT, (170, 10))
    assert saved_box(editor) == (125, 0, 215, 100)


@pytest.mark.parametrize("off", [0.3, 0.6])
def test_a_stroke_erased_a_little_off_its_path_is_gone(editor, off):
    editor.save()
    automatic = load("out/scene_mask.png")
    editor.draw("Object", (12, 15), (40, 22))
    editor.draw("Eraser", (12 + off, 15 + off), (40 + off, 22 + off))
    editor.save()
    assert not load("out/scene_scribbles.png").any()
    assert np.array_equal(load("out/scene_mask.png"), automatic)
    assert not any(marks(editor, *centres()))


def test_the_keyboard_alone_draws_lines_and_boxes(editor):
    page = editor.page
    while not page.evaluate("document.activeElement.id == 'stage'"):
        page.keyboard.press("Tab")
    expect(page.locator("#key-help")).to_be_visible()
    line = ["Shift+Enter", *["ArrowLeft"] * 6, "Enter"]
    box = ["r", *["ArrowUp"] * 4, "Enter", *["ArrowRight", "ArrowDown"] * 8, "Enter"]
    for key in *line, *box:
        page.keyboard.press(key)
    x0, y0, x1, y1 = saved_box(editor)
    assert x1 - x0 == pytest.approx(y1 - y0, abs=1) and x1 - x0 > 40
    assert (load("out/scene_scribbles.png")[87, x0:120] == 1).all()


def test_strokes_land_under_the_pointer_after_zooming_and_panning(editor):
    page, (before,) = editor.page, editor.on_screen(LEFT)
    page.mouse.move(*before)
    page.mouse.wheel(0, -400)
    page.wait_for_function("() => parseInt(document.getElementById('fit').textContent) > 400")
    assert editor.on_screen(LEFT)[0] == pytest.approx(before, abs=1)
    page.keyboard.down("Space")
    editor.drag(LEFT, (90, 85))
    page.keyboard.up("Space")
    editor.drag(LEFT, (60, 80), button="middle")
    assert editor.on_screen(LEFT)[0][0] > before[0] + 30
    editor.drag((70.5, 80.5))
    editor.save()
    assert np.argwhere(load("out/scene_scribbles.png")).mean(axis=0).tolist() == [80, 70]
    page.keyboard.press("0")
    assert editor.on_screen(LEFT)[0] == pytest.approx(before)


def test_escape_drops_a_stroke_and_a_click_beside_the_picture_is_none(editor):
    editor.page.mouse.move(*editor.on_screen(LEFT)[0])
    editor.page.mouse.down()
    assert marks(editor, LEFT) == [1]
    editor.page.keyboard.press("Escape")
    editor.page.mouse.up()
    editor.drag((-20, 80))
    assert marks(editor, LEFT) == [0]
    expect(editor.button("Undo")).to_be_disabled()


def test_the_keyboard_alone_can_mark(editor):
    editor.page.focus("#stage")
    for key in ("b", "]", "]", "Enter", "o", "ArrowLeft", "ArrowLeft", "Enter"):
        editor.page.keyboard.press(key)
    assert marks(editor, (120, 87), (105, 87)) == [2, 1]
    expect(editor.page.get_by_role("slider", name="Brush size")).to_have_value("18")


def test_a_late_answer_never_replaces_a_newer_one(editor):
    page, held = editor.page, []
    editor.draw("Object", LEFT)
    editor.draw("Background", RIGHT)
    editor.settle()
    for route in ("levels", "outline"):
        page.route(f"**/{route}", lambda request: held.append(request), times=1)
        with page.expect_request(f"**/{route}"):
            editor.draw("Object", (160, 80), (180, 80))
        editor.draw("Background", (150, 80), (190, 80))
        if route == "outline":  # the newer stroke's answer comes first
            page.wait_for_selector("#stage[data-progress=draft]")
        page.route(f"**/{route}", lambda request: held.append(request), times=1)
        with page.expect_request(f"**/{route}"):  # the newer one, which is held in turn
            held.pop().continue_()
        assert in_mask(editor, RIGHT) == [False]
        held.pop().continue_()
        editor.settle()
        assert in_mask(editor, RIGHT) == [False]


class Tablet(Editor):
    def __init__(self, new_page, address):
        super().__init__(new_page(viewport={"width": 820, "height": 1180}, has_touch=True), address)
        self.send = self.page.context.new_cdp_session(self.page).send

    def touch(self, *moments):
        """Each moment lists the place of each finger."""
        places = [self.on_screen(*fingers) for fingers in moments]
        kinds = ["touchStart"] + ["touchMove"] * (len(places) - 1) + ["touchEnd"]
        for kind, fingers in zip(kinds, [*places, []], strict=True):
            points = [{"x": x, "y": y, "id": k} for k, (x, y) in enumerate(fingers)]
            self.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def pen(self, *points):
        first, last = self.on_screen(*points)
        pen = {"pointerType": "pen", "button": "left", "clickCount": 1}
        for kind, (x, y) in (("Pressed", first), ("Moved", last), ("Released", last)):
            self.send("Input.dispatchMouseEvent", {"type": f"mouse{kind}", "x": x, "y": y} | pen)

    def scale(self):
        origin, unit = self.on_screen((0, 0), (1, 0))
        return unit[0] - origin[0]


def test_one_finger_draws_and_two_zoom(serve, new_page):
    tablet = Tablet(new_page, serve())
    tablet.touch([(55, 80)], [(85, 80)])
    assert marks(tablet, LEFT) == [1]
    before = tablet.scale()
    tablet.touch([(100, 40), (140, 40)], [(90, 40), (150, 40)], [(80, 40), (160, 40)])
    assert tablet.scale() == pytest.approx(2 * before, rel=0.02)
    assert marks(tablet, (100, 40), (140, 40)) == [0, 0]


def test_once_a_pen_has_drawn_a_finger_only_pans(serve, new_page):
    tablet = Tablet(new_page, serve())
    tablet.pen((55, 80), (85, 80))
    before = tablet.on_screen(LEFT)[0]
    tablet.touch([RIGHT], [(170, 100)])
    assert marks(tablet, LEFT, RIGHT) == [1, 0]
    assert tablet.on_screen(LEFT)[0][1] > before[1] + 40
