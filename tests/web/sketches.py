"""Sketches as the page sends them, and answers as it reads them."""

import numpy as np

DAB = {"label": 1, "width": 6, "points": [26, 18]}
EDGE = {"label": 2, "width": 4, "points": [55, 3, 55, 37]}


def dab(label, *points, width=6):
    return {"label": label, "width": width, "points": list(points)}


def thing(label=1, name="", box=None, beta=0, colour="#4ef0a0", clicks=()):
    said = {"label": label, "name": name, "box": box, "beta": beta, "colour": colour}
    return said | {"clicks": list(clicks)}


def sketch_of(box=None, beta=0, **parts):
    blank = {"base": None, "dropped": [], "strokes": [], "channels": [], "stain": None}
    return blank | {"objects": [thing(box=box, beta=beta)]} | parts


def labels_of(response, shape):
    """Undo the outlines' encoding."""
    assert response.status_code == 200, response.text
    pairs, labels = np.frombuffer(response.data, "<u4").reshape(-1, 2), np.zeros(shape, int)
    for label in np.unique(pairs[:, 0]):
        changes = np.zeros((shape[0], shape[1] + 1), bool)
        changes.flat[pairs[pairs[:, 0] == label, 1]] = True
        labels[changes.cumsum(axis=1)[:, :-1] % 2 == 1] = label
    return labels
