"""Simulated pictures with several regions or objects, and their true labels."""

import numpy as np

TONES = np.array([(200, 40, 40), (40, 180, 60), (50, 60, 200), (220, 220, 90)])


def quarters(height=90, width=120):
    """Labels 1 to 4, with one slanting border."""
    y, x = np.indices((height, width))
    return 1 + (y > 0.4 * height) + 2 * (x + 0.3 * y > 0.6 * width)


def painted(labels, noise=8.0):
    grain = np.random.default_rng(0).normal(0, noise, (*labels.shape, 3))
    return (TONES[labels - 1] + grain).clip(0, 255).astype(np.uint8)


def balls(shape, count, radii, *, closest=0.85, steps=None, seed=0):
    """Label discs or balls whose centres are at least `closest` times their two radii apart."""
    rng, steps = np.random.default_rng(seed), np.array(steps or [1] * len(shape))
    places = np.moveaxis(np.indices(shape), 0, -1) * steps
    labels, nearest, placed = np.zeros(shape, int), np.ones(shape), []
    for _ in range(50 * count):
        radius = rng.uniform(*radii)
        centre = rng.uniform(radius, shape * steps - radius)
        apart = (np.linalg.norm(centre - at) > closest * (radius + r) for at, r in placed)
        if len(placed) < count and all(apart):
            placed.append((centre, radius))
            distance = np.linalg.norm(places - centre, axis=-1) / radius
            labels[distance < nearest] = len(placed)
            nearest = np.minimum(nearest, distance)
    return labels
