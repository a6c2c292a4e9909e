"""Labelled regions as polygons and run lengths.

Coordinates are x, y from the top-left corner of the picture, and a pixel is a unit square.
"""

import functools
import itertools
import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import ndimage
from skimage import measure

from hncseg.arrays import Array, Mask
from hncseg.io.raster import Position

BRIDGE_CORNERS = 500  # of a ring, among which the shortest bridge is sought

type Window = tuple[slice, ...]


def encode_geojson(planes: Sequence[Array], positions: Sequence[Position] = ()) -> bytes:
    """Return a feature for each region of each plane; its polygons follow the pixels' edges.

    Without `positions`, the planes are the slices of one volume.
    """
    positions = positions or [Position(z) for z in range(len(planes))]
    is_stack = set(positions) != {Position()}
    features = []
    for number, (labels, position) in enumerate(zip(planes, positions, strict=True)):
        # QuPath's member, in which a channel of −1 means all of them.
        place = {"plane": {"c": -1, **position._asdict()}} if is_stack else {}
        for label, window, inside in _regions(labels):
            polygons = [_rings(piece, window, part) for _, part, piece in _pieces(inside)]
            kind, shape = ("MultiPolygon", polygons) if polygons[1:] else ("Polygon", polygons[0])
            properties = {"label": label, "area": int(inside.sum())}
            features.append(
                {
                    "type": "Feature",
                    "geometry": {"type": kind, "coordinates": shape, **place},
                    "properties": properties | ({"slice": number} if len(planes) > 1 else {}),
                }
            )
    return _encode({"type": "FeatureCollection", "features": features})


def coco_images(planes: Sequence[Array], name: str) -> list[dict[str, Any]]:
    """Return COCO's entry for each plane, without ids, with an annotation for each region."""
    images = []
    for number, labels in enumerate(planes):
        height, width = labels.shape
        annotations = [
            {
                "label": label,
                "segmentation": {
                    "size": [height, width],
                    "counts": _compress(
                        _run_lengths(inside, rows.start, columns.start, labels.shape)
                    ),
                },
                "area": int(inside.sum()),
                "bbox": [columns.start, rows.start, *inside.shape[::-1]],
                "iscrowd": 0,
            }
            for label, (rows, columns), inside in _regions(labels)
        ]
        image = {"file_name": name, "width": width, "height": height, "annotations": annotations}
        images.append(image | ({"slice": number} if len(planes) > 1 else {}))
    return images


def encode_coco(images: Sequence[dict[str, Any]], categories: Mapping[int, str]) -> bytes:
    """Return a data set of such entries. What has no id gets a number that is still free."""
    notes = [annotation for image in images for annotation in image["annotations"]]
    for entries in images, notes:
        taken: set[int] = set()
        free = itertools.count(1 + max((e["id"] for e in entries if "id" in e), default=0))
        for entry in entries:
            if "id" not in entry or entry["id"] in taken:
                entry["id"] = next(free)
            taken.add(entry["id"])
    for image in images:
        for annotation in image.pop("annotations"):
            annotation["image_id"] = image["id"]
    named = [{"id": number, "name": name} for number, name in categories.items()]
    return _encode({"info": {}, "images": images, "annotations": notes, "categories": named})


def yolo_lines(labels: Array, class_of: Callable[[int], int]) -> str:
    """Return a line for each region: its class, and one polygon in shares of the picture's sides.

    The format has no holes or parts, so each is joined to the rest by a bridge of no width.
    """
    lines = []
    for label, window, inside in _regions(labels):
        rings = (ring for _, part, piece in _pieces(inside) for ring in _rings(piece, window, part))
        corners = functools.reduce(_bridged, (np.array(ring[:-1]) for ring in rings))
        shares = (corners / labels.shape[::-1]).ravel().tolist()
        lines.append(" ".join([str(class_of(label)), *(f"{share:.6f}" for share in shares)]) + "\n")
    return "".join(lines)


def _bridged(path: Array, ring: Array) -> Array:
    """Leave a closed path at a corner near a ring, go round that, and come back."""
    step, ring_step = (1 + len(each) // BRIDGE_CORNERS for each in (path, ring))
    gaps = abs(path[::step, None] - ring[::ring_step]).sum(axis=-1)
    at, start = np.multiply(np.unravel_index(gaps.argmin(), gaps.shape), (step, ring_step))
    return np.concatenate([path[: at + 1], ring[start:], ring[: start + 1], path[at:]])


def _as_integers(labels: Array) -> Array:
    return labels.view(np.uint8) if labels.dtype == bool else labels


def _regions(labels: Array) -> Iterator[tuple[int, Window, Mask]]:
    """Give each label but 0 with its bounding window and its mask in that window."""
    for label, window in enumerate(ndimage.find_objects(_as_integers(labels)), 1):
        if window:
            yield label, window, labels[window] == label


def _pieces(mask: Mask) -> Iterator[tuple[int, Window, Mask]]:
    return _regions(ndimage.label(mask)[0])


def _rings(piece: Mask, *windows: Window) -> list[list[list[int]]]:
    """Trace the shell, then the holes, of a piece whose pixels are joined along edges.

    Treating such a piece as joined at corners too means that no ring touches itself, which is
    what makes a polygon valid.
    """
    origin = np.sum([[axis.start for axis in window] for window in windows], axis=0)
    rings = []
    for middles in measure.find_contours(np.pad(piece, 1), 0.5, "high", "high"):
        # The contour joins the middles of pixel edges, which have one half-integer coordinate.
        # Where that changes axis, the outline turns at the corner made of both.
        half = middles % 1 != 0
        turns = half[:-1, 0] != half[1:, 0]
        corners = np.where(half[:-1], middles[:-1], middles[1:])[turns] - 0.5 + origin
        ring = corners[::-1, ::-1].astype(int).tolist()
        rings.append([*ring, ring[0]])
    return rings  # contours come in order of their first pixel, so the shell leads


def _run_lengths(inside: Mask, top: int, left: int, shape: tuple[int, ...]) -> list[int]:
    """Count outside and inside pixels by turns, down the columns of the whole picture."""
    columns, rows = np.nonzero(np.diff(inside.T, prepend=False, append=False))
    changes, count = np.unique((columns + left) * shape[0] + rows + top, return_counts=True)
    # A run that ends one column and starts the next is one run.
    runs = np.diff(changes[count == 1], prepend=0, append=math.prod(shape)).tolist()
    return runs if runs[-1] else runs[:-1]


def _compress(runs: list[int]) -> str:
    """Write runs as COCO does: differences, five bits a character, with a continuation bit."""
    characters = []
    for number, run in enumerate(runs):
        rest, more = run - runs[number - 2] if number > 2 else run, True
        while more:
            rest, bits = divmod(rest, 32)
            more = rest != (-1 if bits & 16 else 0)
            characters.append(chr(48 + bits + 32 * more))
    return "".join(characters)


def _encode(document: dict[str, Any]) -> bytes:
    return json.dumps(document, separators=(",", ":")).encode() + b"\n"
