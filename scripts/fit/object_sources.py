"""What the object's models are fitted on: varied photos, simulated scenes, and simulated hints."""

import io
import sys
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image
from scipy import ndimage
from skimage.morphology import skeletonize

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from photo_sets import BOX_MARGIN, FOLDS, depths, next_click, read_set

from hncseg.image.grid.window import bounds, sizes_of, whole, widened
from hncseg.io.berkeley import read_berkeley_truth

__all__ = ["Sources", "next_click", "nudged", "read_set", "some_box", "some_point", "some_strokes"]


class Sources:
    """Draws a picture and its true mask from the folds that are fitted on."""

    def __init__(self, data, rng):
        self.rng = rng
        self.pictures = {
            name: [(p.image, p.truth) for p in read_set(data / name) if not p.held_out]
            for name in ("ecssd", "weizmann", "coco")
        }
        self.pictures["grabcut"] = [
            (p.image, p.truth, *p.strokes.values())
            for p in read_set(data / "grabcut")
            if not p.held_out
        ]
        self.pictures["bsds"] = [  # the second half, since the benchmark scribbles on the first
            (np.array(Image.open(p)), read_berkeley_truth(data / f"bsds/truth/{p.stem}.mat")[0])
            for p in sorted((data / "bsds/images").iterdir())[50:]
        ]
        scans = data / "volumes/hippocampus"
        self.pictures["mri"] = [
            (tifffile.imread(p)[..., None], tifffile.imread(scans / "truth" / p.name) > 0)
            for number, p in enumerate(sorted((scans / "images").iterdir()))
            if number % FOLDS
        ]

    def draw(self, shares, one_of_many=False):
        """Return a source's name, chosen by these shares, a picture, its truth and any strokes."""
        rng = self.rng
        name = rng.choice(list(shares), p=np.divide(list(shares.values()), sum(shares.values())))
        if name in ("scene", "body"):
            return name, *simulated(rng, 2 if name == "scene" else 3, one_of_many)
        image, truth, *strokes = self.pictures[name][rng.integers(len(self.pictures[name]))]
        if name == "bsds":
            large = np.flatnonzero(np.bincount(truth.ravel()) > 0.02 * truth.size)
            truth = truth == rng.choice(large)
        window = some_crop(rng, truth)
        image, *labels = (np.ascontiguousarray(each[window]) for each in (image, truth, *strokes))
        return name, image if name == "mri" else recoloured(rng, image), *labels


def some_crop(rng, truth):
    """Cut some sides off, at most a little way into the object."""
    window = []
    for side, size in zip(bounds(truth), truth.shape, strict=True):
        room = np.minimum(np.add((side.start, size - side.stop), 0.05 * size), 0.3 * size)
        near, far = (rng.random(2) * room * rng.integers(2, size=2)).astype(int)
        window.append(slice(near, size - far))
    return whole(truth.shape) if truth[*window].sum() < 0.7 * truth.sum() else tuple(window)


def recoloured(rng, image):
    """Change saturation, white balance and gamma; now and then drop or swap the colours."""
    chance, saturation = rng.random(), rng.uniform(0.7, 1.25)
    if chance < 0.12:
        return np.array(Image.fromarray(image).convert("L"))[..., None]
    mixing = (saturation * np.eye(3) + (1 - saturation) / 3) * rng.uniform(0.88, 1.08, (3, 1))
    mixing = rng.permutation(mixing) if chance > 0.88 else mixing
    mixed = Image.fromarray(image).convert("RGB", np.pad(mixing, ((0, 0), (0, 1))).ravel().tolist())
    curve = 255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.18))
    return np.array(mixed.point(np.tile(curve, 3).round().astype(int).tolist()))


def nudged(rng, image):
    """Return the picture a few pixels smaller, perhaps as JPEG, and the window that is left."""
    shape = image.shape[:-1]
    window = tuple(slice(rng.integers(1 + n // 70), n - rng.integers(1 + n // 70)) for n in shape)
    image = np.ascontiguousarray(image[window])
    if len(shape) == 3 or rng.random() < 0.3:
        return image, window
    file = io.BytesIO()
    Image.fromarray(image.squeeze()).save(file, "JPEG", quality=int(rng.integers(70, 96)))
    return np.atleast_3d(np.array(Image.open(file))), window


def smooth_noise(rng, shape, cells):
    """Return noise of unit spread with about so many bumps along each axis."""
    noise = rng.normal(size=(cells + 2,) * len(shape)).astype(np.float32)
    for size in shape:
        gaps = np.subtract.outer(np.linspace(0, cells + 1, size), np.arange(cells + 2))
        noise = np.tensordot(noise, np.exp(-(gaps**2), dtype=np.float32), (0, 1))
    return (noise - noise.mean()) / noise.std()


def simulated(rng, ndim, one_of_many):
    """Return lumpy things that differ from their ground in tone or in grain alone."""
    shape = tuple(rng.integers(60, 300, 2) if ndim == 2 else rng.integers(24, 60, 3))
    places, labels = np.indices(shape, np.float32).T, np.zeros(shape, int)
    count = rng.integers(1, 6) if one_of_many else 1
    for label in range(1, count + 1):
        radii = min(shape) * rng.uniform(0.12, 0.4) * rng.uniform(0.7, 1.3, ndim) / count**0.5
        centre = (
            shape * rng.uniform(0.2, 0.8, ndim)
            if count > 1
            else shape * rng.normal(0.5, 0.1, ndim).clip(0.2, 0.8)
        )
        reach = np.linalg.norm((places - centre) / radii, axis=-1).T
        reach += smooth_noise(rng, shape, 6) * rng.uniform(0, 0.2)
        labels[(reach < 1) & (reach > rng.choice([-9, 0.55], p=[0.85, 0.15]))] = label
    if one_of_many and rng.random() < 0.2:  # two grounds that meet in a line
        way = rng.normal(size=ndim) * (np.arange(ndim) >= rng.integers(ndim))
        labels = ((places - shape * rng.uniform(0.3, 0.7, ndim)) @ way > 0).T * count
    if not labels.any():
        return simulated(rng, ndim, one_of_many)
    channels = rng.choice([1, 3]) if ndim == 2 else 1
    tones = rng.uniform(30, 225, (count + 1, channels))
    if rng.random() < 0.5:
        tones[1:] = tones[1]
    contrast = np.linalg.norm(tones[-1] - tones[0])
    grains = np.full(count + 1, contrast * rng.choice([0, 0.4]) * rng.random())
    if rng.random() < 0.3:
        tones[:] = tones[0]
        grains[:] = rng.permutation([rng.uniform(1, 6), rng.uniform(15, 40)])[
            np.sign(range(count + 1))
        ]
    light = smooth_noise(rng, shape, 2) * contrast * rng.choice([0, 0.2]) * rng.random()
    grain = rng.normal(size=(*shape, channels)) * grains[labels, None]
    image = tones[labels] + light[..., None] + grain
    return image.clip(0, 255).astype(np.uint8), labels == labels.max()


def some_box(rng, truth):
    """Return a tight box, one with the benchmarks' margin, or one as uneven as a hand draws."""
    tight, limits = bounds(truth), whole(truth.shape)
    style = rng.random()
    if style < 0.25:
        return widened(tight, int(rng.integers(2)), limits)
    if style < 0.75:
        return widened(tight, BOX_MARGIN if truth.ndim == 2 else 2, limits)
    most = rng.uniform(0, 0.2) * np.prod(sizes_of(tight)) ** (1 / truth.ndim)
    margins = (most * rng.uniform(0.2, 1, (truth.ndim, 2))).astype(int).tolist()
    loose = (slice(s.start - a, s.stop + b) for s, (a, b) in zip(tight, margins, strict=True))
    return widened(tuple(loose), 0, limits)


def some_point(rng, mask):
    """Return the index of any place of a mask, off its very edge if that is possible."""
    inner = ndimage.binary_erosion(mask, iterations=2)
    return tuple(rng.choice(np.argwhere(inner if inner.any() else mask)).tolist())


def some_strokes(rng, truth):
    """Return strokes in the object and around it, from a few dashes to whole loops."""
    if truth.ndim == 3:
        strokes, filled = np.zeros((2, *truth.shape), bool), np.flatnonzero(truth.any(axis=(1, 2)))
        for z in rng.choice(filled, rng.integers(1, 7)):
            strokes[:, z] = some_strokes(rng, truth[z])
        return strokes
    inside, outside = depths(truth), ndimage.distance_transform_edt(~truth)
    style, scale = rng.random(), truth.sum() ** 0.5
    if style < 0.4:
        drawn = _arcs(rng, inside, max(1, inside.max() * rng.uniform(0.2, 0.7)))
    else:  # along the middle: into every limb, or through the trunk alone
        thinnest = inside.max() * (rng.uniform(0, 0.25) if style > 0.7 else rng.uniform(0.25, 0.6))
        middle = skeletonize(ndimage.gaussian_filter(inside, 2) > max(thinnest, 1))
        drawn = ndimage.binary_dilation(middle, np.ones((2, 2))) & truth
    drawn.flat[inside.argmax()] |= not drawn.any()
    return np.array([drawn, _arcs(rng, outside, 3 + scale * rng.uniform(0.2, 0.7) ** 2)])


def _arcs(rng, depth, level):
    """Return some stretches of a line that wanders around one level of depth."""
    wander = level * np.exp(0.35 * smooth_noise(rng, depth.shape, 5))
    line = (abs(depth - wander) < rng.uniform(0.6, 1.3)) & (depth > 0)
    gaps = smooth_noise(rng, depth.shape, 6)
    return line & (gaps <= (np.quantile(gaps[line], rng.uniform(0.35, 1)) if line.any() else 0))
