"""Time the editor in headless Chromium, on photos scaled to 0.25 and 24 megapixels.

    python scripts/benchmarks/editor.py [--data FOLDER] [--photos N] [--megapixels M ...]
        [--model fast]

Run it from a checkout with the `dev` extra and `chromium` on PATH. Strokes and slides are timed
in the page, from the input event to the end of the frame that shows the new outline.
"""

import argparse
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT))

from tests.web.browser.driver import Editor, chromium, editor_process  # noqa: E402

LAPTOP = {"width": 1440, "height": 900}
STROKES = 6
SLIDES = 20
GRAIN = 3  # of 255: an enlarged photo is smoother than any from a camera
STOPWATCH = """
window.times = {};
window.gesture = "stroke";
const stage = document.getElementById("stage");
const afterFrame = (kind, start) => requestAnimationFrame(() => {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => (times[kind] ??= []).push(performance.now() - start);
  port2.postMessage(null);
});
const awaited = new Map();
stage.addEventListener("pointerup", ({ timeStamp }) => {
  awaited.set("draft", [gesture, timeStamp]).set("exact", [`${gesture} exact`, timeStamp]);
});
new MutationObserver(() => {
  const timing = awaited.get(stage.dataset.progress);
  if (awaited.delete(stage.dataset.progress)) afterFrame(...timing);
}).observe(stage, { attributeFilter: ["data-progress"] });
addEventListener("input", ({ target, timeStamp }) => {
  if (target.id === "slider") afterFrame("slide", timeStamp);
});
"""
ROWS = {
    "open": "Next picture to its first outline",
    "stroke": "Stroke to new outline",
    "dab": "The same, while a full-size outline is computed",
    "box": "Box to new outline",
    "click": "A further click to new outline",
    "other": "Stroke on a second or third object to its outline",
    "other exact": "The same, to all full-size outlines",
    "stroke exact": "Stroke to full-size outline",
    "slide": "Slider move to new outline",
    "save": "Save",
}


def write_scaled(photo: Path, megapixels: float, folder: Path) -> None:
    image = Image.open(photo).convert("RGB")
    scale = (megapixels * 1e6 / (image.width * image.height)) ** 0.5
    pixels = np.asarray(image.resize([round(scale * side) for side in image.size]))
    if scale > 2:
        grain = np.random.default_rng(0).integers(0, 2 * GRAIN + 1, pixels.shape, np.uint8)
        pixels = np.minimum(pixels, 255 - 2 * GRAIN) + grain
    Image.fromarray(pixels).save(folder / f"{photo.stem}.jpg", quality=92)


def draw_strokes(editor: Editor, size: np.ndarray, rng: np.random.Generator) -> None:
    """Draw in turn near the middle, as object, and near the left or right side, as background."""
    editor.page.evaluate("gesture = 'stroke'")
    for number in range(STROKES):
        tool, across = ("Background", rng.choice([0.08, 0.92])) if number % 2 else ("Object", 0.5)
        points = rng.normal((across, 0.5), (0.02, 0.1), (4, 2)) * size
        editor.draw(tool, *points.tolist(), steps=2)
        editor.settle()


def draw_box_and_dab(editor: Editor, size: np.ndarray) -> None:
    (middle,) = editor.on_screen((size / 2).tolist())
    with editor.page.expect_request("**/outline"):
        editor.page.evaluate("gesture = 'box'")
        editor.draw("Box", (0.15 * size).tolist(), (0.85 * size).tolist())
        editor.page.keyboard.press("o")
        editor.page.evaluate("gesture = 'dab'")
    editor.page.mouse.click(*middle)
    editor.settle()


def click(editor: Editor, size: np.ndarray, rng: np.random.Generator) -> None:
    for number, point in enumerate(rng.uniform(0.35, 0.65, (4, 2)) * size):
        editor.page.evaluate(f"gesture = '{'click' if number else 'first click'}'")
        editor.draw("Object", point.tolist())
        editor.settle()


def add_objects(editor: Editor, size: np.ndarray, rng: np.random.Generator) -> None:
    editor.page.evaluate("gesture = 'other'")
    for middle in (0.25, 0.2), (0.75, 0.8):
        editor.page.keyboard.press("a")
        editor.settle()
        editor.drag(*(rng.normal(middle, 0.04, (3, 2)) * size).tolist(), steps=2)
        editor.settle()


def open_many(count: int) -> float:
    """Return the milliseconds from the command to the first picture of a large folder."""
    with tempfile.TemporaryDirectory() as work, chromium() as browser:
        page, photo = browser.new_page(viewport=LAPTOP), ROOT / "sample_images/photos/coffee.jpg"
        for number in range(count):
            Path(work, f"{number}.jpg").symlink_to(photo)
        start = time.perf_counter()
        with editor_process(".", cwd=work) as address:
            page.goto(address)
            page.wait_for_selector("#picture")
            return 1000 * (time.perf_counter() - start)


def slide(editor: Editor) -> None:
    track, mouse = editor.page.locator("#slider").bounding_box(), editor.page.mouse
    mouse.move(track["x"] + track["width"] / 2, track["y"] + track["height"] / 2)
    mouse.down()
    for share in np.linspace(0.1, 0.6, SLIDES):
        mouse.move(track["x"] + share * track["width"], track["y"] + track["height"] / 2)
        editor.frame()
    mouse.up()
    editor.settle()


def measure(editor: Editor, count: int) -> dict[str, list[float]]:
    """Go through the pictures after the first, which is there so that each is opened alike."""
    page, times, rng = editor.page, defaultdict(list), np.random.default_rng(0)
    page.evaluate(f"() => {{ {STOPWATCH} }}")
    for _ in range(count):
        start = time.perf_counter()
        page.keyboard.press("n")
        page.wait_for_function("['draft', 'exact'].includes(stage.dataset.progress)")
        times["open"].append(1000 * (time.perf_counter() - start))
        editor.settle()
        size = np.array([int(page.get_attribute("#picture", side)) for side in ("width", "height")])
        click(editor, size, rng)
        page.keyboard.press("Delete")
        editor.settle()
        draw_strokes(editor, size, rng)
        slide(editor)
        draw_box_and_dab(editor, size)
        start = time.perf_counter()
        editor.save()
        times["save"].append(1000 * (time.perf_counter() - start))
        editor.button("Close").click()
        add_objects(editor, size, rng)
        editor.save()
    return times | page.evaluate("times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=ROOT / "sample_images/photos")
    parser.add_argument("--photos", type=int, default=3, help="how many JPEGs of the folder")
    parser.add_argument("--megapixels", type=float, nargs="+", default=[0.25, 24])
    parser.add_argument("--model")
    given = parser.parse_args()
    model = ["--model", given.model] if given.model else []
    photos = sorted(given.data.glob("*.jpg"))[: given.photos]

    print("| Megapixels | Action | Times | Median, ms | Slowest, ms |\n|--:|---|--:|--:|--:|")
    for megapixels in given.megapixels:
        with tempfile.TemporaryDirectory() as work, chromium() as browser:
            for photo in photos:
                write_scaled(photo, megapixels, Path(work))
            names = sorted(Path(work).iterdir())
            with editor_process(
                ROOT / "sample_images/photos/cell.png", *names, *model, cwd=work
            ) as address:
                page = browser.new_page(viewport=LAPTOP, bypass_csp=True)
                times = measure(Editor(page, address), len(photos))
        for kind, action in ROWS.items():
            figures = f"{np.median(times[kind]):.0f} | {max(times[kind]):.0f}"
            print(f"| {megapixels:g} | {action} | {len(times[kind])} | {figures} |", flush=True)
    for count in () if model else (1, 10_000):
        times = [open_many(count) for _ in range(3)]
        figures = f"{np.median(times):.0f} | {max(times):.0f}"
        print(f"| | Command to the first of {count:,} pictures | 3 | {figures} |")


if __name__ == "__main__":
    main()
