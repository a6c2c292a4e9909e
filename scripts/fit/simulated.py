"""Simulated pictures of things on a plain background, with their true labels."""

import io
import string

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

KINDS = "cells", "cells", "cells", "goods", "goods", "drawing", "dots", "print", "volume", "empty"


def field(seed):
    """Return a picture, a label for each object, and a volume's spacing."""
    rng, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
    shape = tuple(int(between(rng, 150, 600) * rng.uniform(0.9, 1.2)) for _ in range(2))
    match kind:
        case "cells":
            radius = between(rng, 3, min(shape) / 8)
            count = between(rng, 1, min(0.3 * np.prod(shape) / radius**2, 500))
            labels = balls(rng, shape, int(count), radius)
        case "volume":
            shape = tuple(rng.integers((20, 40, 40), 80))
            labels = balls(rng, shape, int(between(rng, 1, 20)), between(rng, 4, min(shape) / 2.5))
        case "drawing" if rng.random() < 0.2:  # two tones that meet in a line, at any size
            shape = int(between(rng, 1, 500)), int(between(rng, 2, 500))
            labels = (np.indices(shape)[1] >= max(shape[1] * rng.uniform(0.55, 0.8) // 1, 1)) * 1
        case "goods" | "drawing":
            labels = shapes(rng, shape, int(between(rng, 1, 12)), kind == "drawing")
        case "dots" if rng.random() < 0.4:  # a lattice, which beats against the cells
            side = int(between(rng, 8, 40))
            radius = between(rng, 2.5, side / 3)
            tile = (np.hypot(*np.indices((side, side)) - side // 2) < radius) * 1
            labels = np.tile(tile, rng.integers(600, 1500, 2) // side)
        case "dots":
            side = int(between(rng, 12, 200))
            tile = balls(
                rng, (side, side), int(between(rng, 1, side**2 / 100)), rng.uniform(2.5, 5)
            )
            labels = np.tile(tile, rng.integers(600, 1400, 2) // side)
        case "print":
            labels = lettering(rng, shape)
        case _:
            labels = np.zeros(shape if rng.random() < 0.8 else (30, 60, 60), int)
    picture = photographed(rng, labels, kind)
    if labels.ndim == 2:
        return picture, labels, None
    step = int(rng.choice([1, 1, 2, 3, 4]))
    return picture[::step], labels[::step], (1, 1, step)


def between(rng, low, high):
    """Draw evenly on a log scale."""
    return low * (max(high, low) / low) ** rng.random()


def balls(rng, shape, count, radius, most_oblong=0.3):
    """Label ellipses or ellipsoids, some of which may touch."""
    labels, nearest, placed = np.zeros(shape, int), np.ones(shape), np.zeros((0, len(shape) + 1))
    variety, oblong, closest = rng.uniform((0, 0, 0.7), (0.5, most_oblong, 1.1))
    for _ in range(5 * count):
        size, centre = radius * np.exp(rng.uniform(-variety, variety)), rng.uniform(0, shape)
        if count < 3:
            centre = (centre + np.divide(shape, 2)) / 2
        gaps = np.linalg.norm(placed[:, 1:] - centre, axis=1) / (placed[:, 0] + size)
        if len(placed) == count or (gaps < closest).any():
            continue
        placed = np.vstack([placed, [size, *centre]])
        ends = zip(centre, shape, strict=True)
        box = tuple(slice(max(int(c - 2 * size), 0), min(int(c + 2 * size), n)) for c, n in ends)
        turn = np.linalg.qr(rng.normal(size=(len(shape),) * 2)).Q
        axes = turn * np.exp(rng.uniform(-oblong, oblong, len(shape))) / size
        distance = np.linalg.norm((np.moveaxis(np.mgrid[box], 0, -1) - centre) @ axes, axis=-1)
        labels[box][distance < nearest[box]] = len(placed)
        nearest[box] = np.minimum(nearest[box], distance)
    return labels


def shapes(rng, shape, count, may_be_hollow):
    """Label boxes, ellipses and polygons, each in its own place on a shelf."""
    canvas = Image.new("L", shape[::-1])
    draw, columns = ImageDraw.Draw(canvas), int(np.ceil(np.sqrt(count * shape[1] / shape[0])))
    columns = min(columns, count)
    place, fill = np.divide(shape[::-1], (columns, -(-count // columns))), rng.uniform(0.3, 0.95)
    for k in range(count):
        size = place * fill * rng.uniform(0.7, 1, 2)
        corner = place * divmod(k, columns)[::-1] + (place - size) * rng.uniform(0.2, 0.8, 2)
        box, hollow = [*corner, *(corner + size)], may_be_hollow and rng.random() < 0.4
        style = {"outline": k + 1, "width": int(between(rng, 3, size.min() / 3))}
        style = style if hollow else {"fill": k + 1}
        match rng.integers(3):
            case 0:
                draw.rounded_rectangle(box, int(size.min() * rng.uniform(0, 0.4)), **style)
            case 1:
                draw.ellipse(box, **style)
            case _:
                turns = np.linspace(0, 2 * np.pi, rng.integers(4, 16), endpoint=False)
                rays = np.c_[np.cos(turns), np.sin(turns)] * rng.uniform(0.5, 1, (len(turns), 1))
                draw.polygon((corner + size * (1 + rays) / 2).ravel().tolist(), **style)
    return np.array(canvas, int)


def lettering(rng, shape):
    canvas, size = Image.new("L", shape[::-1]), int(between(rng, 12, 70))
    letters = rng.choice(list(string.ascii_letters + 10 * " "), (rng.integers(2, 25), 50))
    text = "\n".join(map("".join, letters))
    font = ImageFont.load_default(size)
    ImageDraw.Draw(canvas).text((size, size // 2), text, 255, font, spacing=size // 2)
    return (np.array(canvas) > 100).astype(int)


def photographed(rng, labels, kind):
    """Give the objects tones, and add uneven light, blur, noise and compression."""
    n_channels = 3 if labels.ndim == 2 and rng.random() < (0.7 if kind == "goods" else 0.3) else 1
    count = labels.max() + 1
    ground = rng.choice([0.03, 0.3, 0.7, 0.97]) + rng.uniform(-0.03, 0.03, n_channels)
    room = (ground < 0.5) - ground
    tones = room * rng.uniform(0.3, 1, (count if rng.random() < 0.4 else 1, n_channels))
    variety = rng.choice([1, 0.6, 0.3, 0.12 if kind == "goods" else 0.2])
    tones = tones * variety ** rng.random((count, 1))
    if n_channels == 3 and rng.random() < 0.2:  # unlike hues on grey
        ground, tones = np.full(3, 0.5), 0.4 * rng.choice([-1, 1], (count, 3))
    tones[0] = 0
    faintest = np.linalg.norm(tones[1:], axis=1).min(initial=0.5)

    def swell(width):
        coarse = rng.normal(size=[2 + int(size / width) for size in labels.shape])
        zoomed = ndimage.zoom(coarse, np.divide(labels.shape, coarse.shape), order=1)
        return zoomed[..., None].astype(np.float32)

    light = tones.astype(np.float32)[labels]
    if kind in ("cells", "goods") and rng.random() < 0.6:
        light *= 1 + rng.uniform(0, 0.2) * swell(between(rng, 2, 40))
    space = range(labels.ndim)
    blur = rng.choice([0, 0.6, 1 if kind in ("print", "dots") else 1.6])
    if kind == "cells" and labels.max() < 8 and rng.random() < 0.5:  # as in phase contrast
        halo = ndimage.gaussian_filter(light, rng.uniform(3, 15), axes=space)
        mottle = faintest * rng.uniform(0, 0.04) * (swell(between(rng, 5, 30)) + swell(60))
        light = ndimage.gaussian_filter(light, rng.uniform(0, 3), axes=space)
        light += mottle - rng.uniform(0.3, 1.2) * halo * (labels == 0)[..., None]
    light = ground + ndimage.gaussian_filter(light, blur, axes=space)
    if rng.random() < 0.5:
        places = np.ix_(*(np.linspace(-1, 1, n) - rng.uniform(-1, 1) for n in labels.shape))
        pool = np.exp(-sum(at**2 for at in places) / between(rng, 0.4, 8))
        light *= 1 - between(rng, 0.03, 0.6) * (1 - pool[..., None])

    noise = faintest * between(rng, 0.01, 0.15 if kind in ("print", "dots") else 0.5)
    noise *= 3 if kind in ("goods", "empty") and rng.random() < 0.2 else 1
    match rng.integers(6):
        case 0 if kind != "empty":
            pass
        case 1:
            grain = ndimage.gaussian_filter(
                rng.normal(size=light.shape), rng.uniform(0.6, 2), axes=space
            )
            light += grain * (noise / 3 / grain.std())
        case 2 if kind == "empty":
            return rng.poisson(between(rng, 0.003, 2), labels.shape).astype(np.uint16)
        case 2:
            photons = light.mean().clip(0.01) / noise**2
            light = rng.poisson(light.clip(0) * photons) / photons
        case _:
            light += noise * rng.standard_normal(light.shape, np.float32)
    light = light[..., 0] if n_channels == 1 else light
    if labels.ndim == 3 or (n_channels == 1 and rng.random() < 0.4):
        return (5000 + 4000 * light).clip(0).astype(np.uint16)
    picture = (255 * light + 0.5).clip(0, 255).astype(np.uint8)
    if rng.random() < 0.4:
        Image.fromarray(picture).save(
            saved := io.BytesIO(), "JPEG", quality=int(rng.integers(60, 95))
        )
        return np.array(Image.open(saved))
    return picture
