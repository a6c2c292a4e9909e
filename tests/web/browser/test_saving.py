import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.pictures import load, photo, save, tree
from tests.web.browser.driver import Editor, editor_process
from tests.web.browser.scene import LEFT, RIGHT, marks, scene

pytestmark = pytest.mark.browser


def test_the_copied_command_reproduces_the_save_in_a_shell(tmp_path, new_page):
    picture = save(tmp_path / "it's $HOME (1).png", scene())
    with editor_process(picture.name, cwd=tmp_path) as address:
        editor = Editor(new_page(permissions=["clipboard-read", "clipboard-write"]), address)
        editor.draw("Object", (60, 80), (80, 80))
        editor.draw("Box", (25, 30), (215, 130))
        editor.settle()
        editor.page.fill("#beta", "-0.75")
        editor.save()
        editor.button("Copy").click()
        editor.button("Copied").wait_for()
        command = editor.page.evaluate("navigator.clipboard.readText()")
    saved = tree(tmp_path)
    assert len(saved) == 4
    for kind in ("mask", "cutout"):
        (tmp_path / "hncseg-out" / f"{picture.stem}_{kind}.png").unlink()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run(command, shell=True, check=True, cwd="/", env=os.environ | {"PATH": path})
    assert tree(tmp_path) == saved


def test_reopening_restores_strokes_box_and_beta(editor, serve, new_page):
    editor.draw("Object", (60, 80), (80, 80))
    editor.draw("Background", (160, 80), (180, 80))
    editor.draw("Box", (25, 30), (215, 130))
    editor.page.fill("#beta", "1.5")
    command, saved = editor.save(), tree("out")

    later = Editor(new_page(), serve())
    assert marks(later, LEFT, RIGHT) == [1, 2]
    expect(later.page.locator("#beta")).to_have_value("1.5")
    assert (later.save(), tree("out")) == (command, saved)
    later.draw("Eraser", (70, 60), (70, 100))
    later.save()
    assert marks(later, LEFT) == [0]
    assert load("out/scene_scribbles.png")[80, [62, 70, 170]].tolist() == [1, 0, 2]


def test_moving_through_a_folder_asks_about_unsaved_work(serve, new_page):
    for name in ("a", "b", "c"):
        save(f"in/{name}.png", scene())
    editor = Editor(new_page(), serve("in"))
    page = editor.page
    expect(editor.button("Previous picture")).to_be_disabled()
    editor.draw("Object", LEFT)
    for answer, now in (("Cancel", "a"), ("Save", "b"), ("Discard", "c")):
        editor.button("Next picture").click()
        page.get_by_role("dialog").get_by_role("button", name=answer, exact=True).click()
        expect(page).to_have_title(f"{now}.png – hncseg")
        editor.settle()
        assert marks(editor, LEFT) == [1 if answer == "Cancel" else 0]
        if now == "b":
            editor.draw("Object", LEFT)
    assert sorted(tree("out")) == ["a_cutout.png", "a_mask.png", "a_scribbles.png"]
    page.reload()
    expect(page).to_have_title("c.png – hncseg")
    page.get_by_role("combobox", name="Picture").select_option("✓ a.png")
    expect(page).to_have_title("a.png – hncseg")
    editor.settle()
    assert marks(editor, LEFT) == [1]


def test_replacing_other_work_asks_first(editor):
    mine = save("out/scene_mask.png", scene()).read_bytes()
    editor.says("Differs on disk")
    for answer in ("Cancel", "Replace"):
        assert Path("out/scene_mask.png").read_bytes() == mine
        editor.page.keyboard.press("Control+s")
        expect(editor.page.get_by_role("dialog")).to_contain_text("out/scene_mask.png")
        editor.button(answer).click()
        editor.says("Differs on disk" if answer == "Cancel" else "Saved")
        editor.frame()
    assert load("out/scene_mask.png").shape == scene().shape[:2]


def test_strokes_of_another_picture_are_only_offered(editor, serve, new_page):
    editor.draw("Object", LEFT)
    editor.save()
    other = Editor(new_page(), serve(str(save("other/scene.png", scene()[::-1]))))
    assert marks(other, LEFT) == [0]
    other.button("Use them").click()
    assert marks(other, LEFT) == [1]


def test_a_failed_save_keeps_the_work(editor):
    editor.draw("Object", LEFT)
    editor.page.route("**/save", lambda route: route.abort(), times=1)
    editor.button("Save").click()
    expect(editor.page.get_by_role("alert")).to_contain_text("does not answer")
    editor.says("Draft kept")
    assert "--scribbles" in editor.save()
    expect(editor.page.get_by_role("alert")).to_be_hidden()


def test_a_bad_file_is_explained_and_can_be_passed(serve, new_page):
    save("in/a.png", scene())
    save("in/c.png", photo())
    Path("in/b.png").write_text("no picture")
    editor = Editor(new_page(), serve("in"))
    editor.page.keyboard.press("n")
    expect(editor.page.get_by_role("alert")).to_contain_text("in/b.png")
    expect(editor.button("Save")).to_be_disabled()
    editor.page.keyboard.press("n")
    expect(editor.page.locator("#about")).to_have_text("3 of 3 · 60 × 40")


def test_the_page_follows_what_happens_to_the_saved_files(editor):
    page = editor.page
    editor.draw("Object", LEFT)
    for spoil in (Path("out/scene_mask.png").unlink, lambda: save("out/scene_mask.png", scene())):
        editor.save()
        expect(page.locator("#pictures")).to_have_text("✓ scene.png")
        spoil()
        for _ in range(2):
            editor.says("Differs on disk")
            expect(page.locator("#pictures")).to_have_text("scene.png")
            page.reload()
        editor.settle()


def test_strokes_whose_file_is_deleted_become_a_draft(editor):
    editor.draw("Object", LEFT)
    editor.save()
    shutil.rmtree("out")
    editor.says("Draft kept")
    editor.page.reload()
    editor.button("Use it").click()
    assert marks(editor, LEFT) == [1]


def test_another_tabs_save_is_told_and_can_be_opened(editor, new_page):
    other = Editor(new_page(), editor.page.url)
    other.draw("Background", RIGHT)
    other.save()
    editor.button("Open them").click()
    editor.says("Saved")
    assert marks(editor, RIGHT) == [2]


def test_work_saved_by_the_first_release_opens_whole(serve, new_page):
    released = Path(__file__).parents[2] / "released"
    shutil.copytree(released / "edit", "out")
    editor = Editor(new_page(), serve(str(released / "cat.png")))
    assert marks(editor, (13.5, 9.5), (27.5, 10.5)) == [1, 2]
    expect(editor.page.locator("#beta")).to_have_value("0.5")
    expect(editor.button("Remove its box")).to_be_visible()
