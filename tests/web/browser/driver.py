"""Starting `hncseg edit` and Chromium, and using the page as a person would."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

COLD_START_MS = 180_000  # the first answer may have to wait for the compiler
expect.set_options(timeout=30_000)  # a busy machine is no fault


@contextmanager
def chromium():
    path = shutil.which("chromium")
    assert path, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@contextmanager
def editor_process(*arguments, **how):
    """Run the command, and give the address that it prints."""
    command = [sys.executable, "-m", "hncseg", "edit", "--no-browser", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **how) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


class Editor:
    """The page. Points are in the picture's pixels."""

    def __init__(self, page, address, progress="exact"):
        self.page = page
        page.goto(address)
        self.settle(COLD_START_MS, progress)

    def settle(self, timeout=30_000, progress="exact"):
        """Wait until the full-size outline has been painted."""
        self.page.wait_for_selector(
            f"[data-progress={progress}], .failure:visible", timeout=timeout
        )
        assert self.page.locator(".failure:visible").all_inner_texts() == []
        self.frame()

    def frame(self):
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def on_screen(self, *points):
        self.frame()
        picture = self.page.locator("#picture")
        box = picture.bounding_box()
        scale = box["width"] / int(picture.get_attribute("width"))
        return [(box["x"] + x * scale, box["y"] + y * scale) for x, y in points]

    def drag(self, *points, button="left", steps=4):
        first, *rest = self.on_screen(*points)
        self.page.mouse.move(*first)
        self.page.mouse.down(button=button)
        for point in rest:
            self.page.mouse.move(*point, steps=steps)
        self.page.mouse.up(button=button)

    def draw(self, tool, *points, **how):
        self.page.get_by_role("radio", name=tool, exact=True).check()
        self.drag(*points, **how)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True).last

    def says(self, state):
        """Wait for the word on whether the work is saved."""
        expect(self.page.locator("#state")).to_have_text(state)

    def notice(self, text):
        return self.page.locator(".notice").filter(has_text=text)

    def name(self, text):
        """Name the selected object, from the keyboard."""
        self.page.keyboard.press("t")
        self.page.keyboard.type(text)
        self.page.keyboard.press("Enter")

    def arrive(self, name):
        """Wait until a picture is open."""
        expect(self.page).to_have_title(f"{name} – hncseg")
        self.settle()

    def save(self):
        """Save, and return the command shown."""
        with self.page.expect_response("**/save*"):
            self.page.keyboard.press("Control+s")
        self.page.get_by_role("region", name="Saved").wait_for()
        return self.page.locator("#command").text_content()
