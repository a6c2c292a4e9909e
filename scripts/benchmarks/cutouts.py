"""Soft cut-outs beside pymatting's closed form with its foreground estimate, on one core.

    python scripts/benchmarks/cutouts.py --mattes FOLDER --photos FOLDER

Each matte, at a third of its size, is filled with one blurred photo and laid over another. The
error is in grey levels, over the unmarked band, with the cut-out on white and on black.
"""

import argparse
from pathlib import Path
from time import process_time

import numpy as np
import pymatting
from PIL import Image, ImageFilter
from pixel_problems import print_row
from scipy import ndimage
from threadpoolctl import threadpool_limits

import hncseg
from hncseg.image.refine.foreground import unmixed

UNMARKED = 15  # pixels of each side


def composites(mattes, photos):
    """Yield a picture, its marks, the true colours and the true opacity."""
    photos = sorted(photos.iterdir())
    for number, path in enumerate(sorted(mattes.iterdir())):
        matte = Image.open(path).convert("L").reduce(3)
        front, back = (
            np.array(Image.open(photo).convert("RGB").resize(matte.size).filter(blur)) / 2 + tint
            for photo, blur, tint in (
                (photos[2 * number], ImageFilter.GaussianBlur(25), (115, 64, 13)),
                (photos[2 * number + 1], ImageFilter.GaussianBlur(3), (13, 64, 115)),
            )
        )
        alpha = np.array(matte) / 255
        image = np.uint8(np.rint(alpha[..., None] * (front - back) + back))
        inside, outside = (
            ndimage.binary_erosion(side, iterations=UNMARKED, border_value=1)
            for side in (alpha > 0.9, alpha < 0.1)
        )
        yield image, np.uint8(inside + 2 * outside), front, alpha


def soft(image, marks):
    alpha, colours = hncseg.segment(image, scribbles=marks).alpha, image.astype(np.float32)
    partly, own = unmixed(image, alpha)
    colours.reshape(-1, 3)[partly] = own.clip(0, 255)
    return colours, alpha


def hard(image, marks):
    return image, hncseg.segment(image, scribbles=marks).mask * 1.0


def closed_form(image, marks):
    alpha = pymatting.estimate_alpha_cf(image / 255, np.array([0.5, 1, 0])[marks])
    return 255 * pymatting.estimate_foreground_ml(image / 255, alpha), alpha


def error(found, true, band):
    (colours, alpha), (front, truth) = ((c[band], a[band, None]) for c, a in (found, true))
    return np.mean([abs(alpha * (colours - on) - truth * (front - on)) for on in (0.0, 255.0)])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--mattes", type=Path, required=True)
    parser.add_argument("--photos", type=Path, required=True)
    options = parser.parse_args()
    threadpool_limits(1)
    cases = list(composites(options.mattes, options.photos))
    print_row("method", "error", "seconds")
    for method in soft, hard, closed_form:
        method(*cases[0][:2])
        rows = []
        for image, marks, *true in cases:
            start = process_time()
            found = method(image, marks)
            seconds = process_time() - start
            rows.append((error(found, true, marks == 0), seconds))
        print_row(method.__name__, *np.mean(rows, axis=0))


if __name__ == "__main__":
    main()
