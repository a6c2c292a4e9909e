"""Whether default masks hold: under frames, harmless changes and true marks, and their confidence.

    python scripts/benchmarks/robustness.py frames changes marks confidence --data SET...

photo_sets.py says what a SET holds. Figures other than IoUs are shares of the trials.
"""

import argparse
import io
from pathlib import Path

import numpy as np
from photo_sets import Tally, depths, read_set
from PIL import Image
from scipy.stats import spearmanr
from threadpoolctl import threadpool_limits

import hncseg
from hncseg.metrics.objects import iou

# Rows, columns and tone.
FRAMES = {
    "1 px white": (1, 1, 255),
    "4 px grey": (4, 4, 128),
    "letterbox": (40, 0, 0),
    "25 px mount": (25, 25, 240),
}


OPTIONS = {}  # of every mask


def mask_of(image, **hints):
    return hncseg.segment(image, **hints, **OPTIONS).mask


def as_jpeg(image):
    file = io.BytesIO()
    Image.fromarray(image).save(file, "JPEG", quality=85)
    return np.array(Image.open(file))


def frames(photo, mask, tally):
    height, width = mask.shape
    for name, (rows, columns, tone) in FRAMES.items():
        framed = np.pad(
            photo.image, ((rows, rows), (columns, columns), (0, 0)), constant_values=tone
        )
        for form, image in ("", framed), (", as JPEG", as_jpeg(framed)):
            found = mask_of(image)[rows : rows + height, columns : columns + width]
            tally.add(photo, f"IoU lost to {name}{form}", photo.score(mask) - photo.score(found))


def changes(photo, mask, tally):
    image, (height, width) = photo.image, mask.shape
    larger = Image.fromarray(image).resize((2 * width, 2 * height), Image.Resampling.BICUBIC)
    agreements = {
        "flip": iou(mask_of(image[:, ::-1])[:, ::-1], mask),
        "turn": iou(np.rot90(mask_of(np.rot90(image)), -1), mask),
        "JPEG": iou(mask_of(as_jpeg(image)), mask),
        "enlargement": iou(mask_of(np.array(larger))[::2, ::2], mask),
        "crop": iou(mask_of(image[3:-3, 3:-3]), mask[3:-3, 3:-3]),
    }
    for name, agreement in agreements.items():
        tally.add(photo, f"agree under 0.9: {name}", agreement < 0.9)
    for agreement in agreements.values():
        tally.add(photo, "agree under 0.9: any change", agreement < 0.9)
        tally.add(photo, "agree under 0.5: any change", agreement < 0.5)


def marks(photo, mask, tally):
    """Add a true click anywhere: to no hints, and to one click on the object."""
    rng = np.random.default_rng(list(photo.name.encode()))

    def point(side):
        depth = depths(side & ~photo.ignored)
        return tuple(rng.choice(np.argwhere(depth >= min(3, depth.max())))[::-1].tolist())

    first = [point(photo.truth)]
    clicked = mask_of(photo.image, fg=first)
    trials = {
        "first object click": (mask, clicked),
        "second object click": (clicked, mask_of(photo.image, fg=[*first, point(photo.truth)])),
        "background click": (mask, mask_of(photo.image, bg=[point(~photo.truth)])),
        "background click after": (
            clicked,
            mask_of(photo.image, fg=first, bg=[point(~photo.truth)]),
        ),
    }
    for name, (before, after) in trials.items():
        hurts = photo.score(before) - photo.score(after) > 0.1
        tally.add(photo, f"costs over 0.1: {name}", hurts)
        tally.add(photo, "costs over 0.1: any mark", hurts)
        if "background" in name:
            tally.add(photo, "gains any pixel from a background click", (after & ~before).any())


def confidence(photos):
    for task in "no hints", "box", "click", "nc":
        found = []
        for photo in photos:
            click = np.unravel_index(depths(photo.truth).argmax(), photo.truth.shape)[::-1]
            hints = {"no hints": {}, "box": {"box": photo.box}, "click": {"fg": [click]}}.get(
                task, {"criterion": task}
            )
            result = hncseg.segment(photo.image, **hints)
            found.append((result.confidence, photo.score(result.mask), photo.held_out))
        stated, true, held_out = np.transpose(found)
        unseen, overall = (spearmanr(stated[k], true[k]).statistic for k in (held_out > 0, ...))
        print(
            f"  {task:9} Spearman {unseen:.2f} held out, {overall:.2f} on "
            f"all; mean confidence {stated.mean():.2f}, IoU {true.mean():.2f}"
        )


def main():
    checks = {"frames": frames, "changes": changes, "marks": marks}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checks", nargs="+", choices=[*checks, "confidence"])
    parser.add_argument("--data", type=Path, nargs="+", required=True)
    parser.add_argument(
        "--held-out", action="store_true", help="skip the photos that were fitted on"
    )
    parser.add_argument("--model", help="for all checks but confidence")
    arguments = parser.parse_args()
    OPTIONS["model"] = arguments.model
    threadpool_limits(1)
    photos = [
        p for data in arguments.data for p in read_set(data) if p.held_out or not arguments.held_out
    ]
    tally, chosen = Tally(), [checks[name] for name in arguments.checks if name in checks]
    for photo in photos if chosen else ():
        mask = mask_of(photo.image)
        for check in chosen:
            check(photo, mask, tally)
    tally.show()
    if "confidence" in arguments.checks:
        confidence(photos)


if __name__ == "__main__":
    main()
