"""Unsaved work, through all that can happen to a page and to its server."""

from pathlib import Path
from urllib.parse import urlparse

import pytest
from playwright.sync_api import expect

from tests.pictures import load, save
from tests.web.browser.driver import Editor, editor_process
from tests.web.browser.scene import LEFT, RIGHT, in_mask, marks, scene

pytestmark = pytest.mark.browser


def test_a_draft_survives_a_reload_a_closed_tab_and_a_killed_server(tmp_path, new_page):
    save(tmp_path / "scene.png", scene())
    with editor_process("scene.png", cwd=tmp_path) as address:
        editor = Editor(new_page(), address)
        editor.draw("Object", LEFT)
        editor.name("cat")
        editor.says("Draft kept")
        editor.page.reload()
        editor.settle()
        editor.draw("Background", RIGHT)
        editor.says("Draft kept")
        with editor.page.expect_event("close"):  # without a question
            editor.page.close(run_before_unload=True)
    with editor_process("scene.png", cwd=tmp_path) as address:
        editor = Editor(new_page(), address)
        assert marks(editor, LEFT, RIGHT) == [1, 2]
        expect(editor.page.locator("#name")).to_have_value("cat")
        expect(editor.notice("your draft")).to_be_visible()
        editor.save()
        assert not [*tmp_path.glob("hncseg-out/.hncseg/drafts/*/*")]


def test_a_draft_that_is_discarded_stays_away(editor):
    editor.draw("Object", LEFT)
    editor.says("Draft kept")
    editor.page.reload()
    editor.notice("your draft").get_by_role("button", name="Discard").click()
    expect(editor.page.locator("#pictures")).to_have_text("scene.png")
    editor.page.reload()
    editor.settle()
    assert marks(editor, LEFT) == [0]


def test_a_stroke_that_never_reached_the_server_survives_the_tab(editor):
    page, address = editor.page, editor.page.url
    page.route("**/draft", lambda route: None)
    editor.draw("Object", LEFT)
    editor.says("Unsaved")
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    asked.value.accept()
    later = Editor(page.context.new_page(), address)
    assert marks(later, LEFT) == [1]
    later.says("Draft kept")
    assert later.page.evaluate("localStorage.length") == 0


@pytest.mark.parametrize("same_port", [False, True])
def test_strokes_drawn_after_the_server_stopped_reach_the_next(serve, new_page, same_port):
    old = Editor(new_page(permissions=["clipboard-read", "clipboard-write"]), serve())
    serve.stop()
    old.draw("Object", LEFT)
    old.says("Unsaved")
    old.button("Copy the strokes").click()
    address = serve(port=urlparse(old.page.url).port * same_port)
    new = Editor(old.page.context.new_page(), address)
    if not same_port:
        new.page.keyboard.press("Control+v")
    new.says("Draft kept")
    assert marks(new, LEFT) == [1]


def test_the_error_goes_and_the_work_goes_on_once_the_browser_is_online(editor):
    editor.page.context.set_offline(True)
    editor.draw("Object", LEFT)
    editor.draw("Background", (150, 80), (190, 80))
    expect(editor.notice("does not answer")).to_be_visible()
    editor.page.context.set_offline(False)
    expect(editor.page.locator(".notice")).to_have_count(0)
    editor.says("Draft kept")
    editor.settle()
    assert in_mask(editor, LEFT, RIGHT) == [True, False]


def test_two_tabs_lose_nothing_to_each_other(editor, new_page):
    other = Editor(new_page(), editor.page.url)
    for tab, tool, point in (editor, "Object", LEFT), (other, "Background", RIGHT):
        tab.draw(tool, point)
        tab.says("Draft kept")
    third = Editor(new_page(), editor.page.url)
    assert marks(third, LEFT, RIGHT) == [0, 2]
    third.button("Use it").click()
    assert marks(third, LEFT, RIGHT) == [1, 0]


def test_a_late_reply_never_replaces_newer_work(serve, new_page):
    for name in "abc":
        save(f"in/{name}.png", scene())
    editor, held = Editor(new_page(), serve("in")), []
    page = editor.page
    page.keyboard.press("n")
    editor.arrive("b.png")
    editor.draw("Object", LEFT)
    editor.save()
    page.keyboard.press("p")
    editor.arrive("a.png")

    page.route("**/pictures/1", lambda route: held.append(route), times=1)
    with page.expect_request("**/pictures/1"):
        page.keyboard.press("n")
    for key in "np":
        page.keyboard.press(key)
    held.pop().continue_()
    page.locator("#picture").wait_for()
    editor.draw("Background", RIGHT)
    page.wait_for_timeout(1500)
    editor.says("Draft kept")
    assert marks(editor, LEFT, RIGHT) == [1, 2]


def test_a_stroke_drawn_during_a_save_is_not_called_saved(editor):
    held = []
    editor.page.route("**/save", lambda route: held.append(route), times=1)
    editor.draw("Object", LEFT)
    with editor.page.expect_request("**/save"):
        editor.button("Save").click()
    editor.draw("Background", RIGHT)
    held.pop().continue_()
    editor.says("Draft kept")
    assert load("out/scene_scribbles.png").max() == 1
    editor.page.reload()
    editor.settle()
    assert marks(editor, LEFT, RIGHT) == [1, 2]


def test_a_draft_waits_on_a_picture_that_is_left(serve, new_page):
    save("in/a.png", scene()), save("in/b.png", scene())
    editor = Editor(new_page(), serve("in"))
    editor.draw("Object", LEFT)
    editor.page.keyboard.press("n")
    editor.button("Keep as a draft").click()
    editor.arrive("b.png")
    expect(editor.page.locator("#pictures option")).to_have_text(["✎ a.png", "b.png"])
    editor.page.keyboard.press("p")
    editor.arrive("a.png")
    assert marks(editor, LEFT) == [1] and not Path("out/a_mask.png").exists()


def test_a_picture_that_changes_under_the_page_is_shown_anew_and_its_strokes_offered(editor):
    editor.draw("Object", LEFT)
    save("scene.png", scene()[::-1, :, ::-1])
    editor.notice("has changed on disk").get_by_role("button", name="Use it").click()
    assert marks(editor, LEFT) == [1]


def test_a_reload_before_the_servers_answer_leaves_one_draft(editor):
    page = editor.page
    page.on("dialog", lambda dialog: dialog.accept())
    for point in LEFT, RIGHT:
        page.route("**/draft", lambda route: (route.fetch(), route.abort()), times=1)
        with page.expect_event("requestfailed"):
            editor.draw("Object", point)
        page.reload()
        editor.says("Draft kept")
    assert marks(editor, LEFT, RIGHT) == [1, 1]
    assert len([*Path("out/.hncseg/drafts").rglob("*.json")]) == 1
