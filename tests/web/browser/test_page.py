"""What the page refuses, what it loads, and how it fits a screen."""

from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import expect

from hncseg.web.guard import MAX_REQUEST_BYTES
from tests.pictures import save
from tests.web.browser.driver import Editor
from tests.web.browser.scene import scene

pytestmark = pytest.mark.browser

POST = """async ([address, padding, mode]) => {
  const drawing = { base: null, dropped: [], strokes: [] };
  const sketch = { ...drawing, objects: [], channels: [], stain: null };
  const body = JSON.stringify({ sketch, object: 0 });
  const headers = { "Content-Type": "application/json" };
  const request = { method: "POST", headers, body: body + " ".repeat(padding), mode };
  return fetch(address, request).then(({ status }) => status, () => "blocked");
}"""


def root(address):
    return address.replace("?token=", "").partition("#")[0]


def test_the_page_is_refused_without_its_token_or_under_another_host(serve, new_page):
    address, page = serve(), new_page()
    for wrong in (address.split("?")[0], address[:-1]):
        assert page.goto(wrong).status == 403
        expect(page.locator("body")).to_contain_text("the address that hncseg edit printed")
    assert page.request.get(address, headers={"Host": "other.test"}).status == 403


def test_another_site_can_neither_save_nor_read_even_with_the_token(serve, new_page):
    editor, page = root(serve()), new_page()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=".")) as site:
        Thread(target=site.handle_request, daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
    for mode in ("cors", "no-cors"):
        assert page.evaluate(POST, [f"{editor}/pictures/0/save", 0, mode]) in ("blocked", 0)
    show = "src => Object.assign(new Image(), { src }).decode().then(() => true, () => false)"
    assert not page.evaluate(show, f"{editor}/static/logo.svg")
    assert not Path("out").exists()


def test_a_large_request_is_refused(editor):
    levels = root(editor.page.url) + "/pictures/0/levels"
    sizes = (0, MAX_REQUEST_BYTES)
    assert [editor.page.evaluate(POST, [levels, size, "cors"]) for size in sizes] == [200, 413]


def test_a_name_stays_text(serve, new_page):
    name = "<img src=x onerror=alert(1)>&amp;{{7}}"
    save(f"{name}.png", scene())
    save(f"out/{name}_labels.tif")
    editor = Editor(new_page(), serve(f"{name}.png"))
    page, images = editor.page, editor.page.locator("img").count()
    editor.name(name)
    page.keyboard.press("a")
    page.keyboard.press("x")
    page.keyboard.press("Control+z")
    editor.button("Save").click()
    expect(page.get_by_role("dialog")).to_contain_text(name)
    editor.button("Replace").click()
    for place in ("#pictures", "#files", "#command", "#objects", "#names"):
        expect(page.locator(place)).to_contain_text(name)
    assert page.locator("img").count() == images


def test_everything_comes_from_the_editor_and_nothing_fails(serve, new_page):
    address, page, asked, messages = serve(), new_page(), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: messages.append(message.text))
    editor = Editor(page, address)
    for key in "23415?":
        page.keyboard.press(key)
        editor.frame()
    expect(page.get_by_role("dialog", name="How to edit")).to_be_visible()
    assert [url for url in asked if not url.startswith((root(address), "blob:"))] == [address]
    assert messages == []


@pytest.mark.parametrize("size", [(1366, 768), (1180, 820), (820, 1180), (390, 800)])
def test_every_control_has_a_name_and_is_within_reach(serve, new_page, size):
    save("a rather long name for a photograph of two discs on a blue ground.png", scene())
    page = new_page(viewport={"width": size[0], "height": size[1]}, has_touch=size[0] < 1300)
    Editor(page, serve("."))
    controls = page.locator("button:visible, input:visible, select:visible").all()
    assert len(controls) > 20
    for control in controls:
        assert '"' in control.aria_snapshot().splitlines()[0]
        expect(control).to_be_in_viewport(ratio=0.99)
