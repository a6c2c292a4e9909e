"""Labelled regions as polygons, run lengths and measurements.

Coordinates are x, y from the top-left corner of the picture, and a pixel is a unit square.
"""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy import ndimage
from skimage import measure

from hncseg.arrays import Array, Mask
from hncseg.io.raster import Position, Raster
from hncseg.io.spreadsheet import encode_csv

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


def encode_coco(planes: Sequence[Array], name: str) -> bytes:
    """Return a COCO data set with an image for each plane and compressed RLE for each region."""
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for number, labels in enumerate(planes, 1):
        height, width = labels.shape
        images.append({"id": number, "file_name": name, "width": width, "height": height})
        if len(planes) > 1:
            images[-1]["slice"] = number - 1
        for label, (rows, columns), inside in _regions(labels):
            runs = _run_lengths(inside, rows.start, columns.start, labels.shape)
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": number,
                    "category_id": 1,
                    "label": label,
                    "segmentation": {"size": [height, width], "counts": _compress(runs)},
                    "area": int(inside.sum()),
                    "bbox": [columns.start, rows.start, *inside.shape[::-1]],
                    "iscrowd": 0,
                }
            )
    categories = [{"id": 1, "name": "object"}]
    return _encode(
        {"info": {}, "images": images, "annotations": annotations, "categories": categories}
    )


def encode_measurements(
    pages: Sequence[tuple[Raster, Array]], name: str, classes: Iterable[int] = ()
) -> bytes:
    """Return a CSV with a row for each region of each page, and for each of these `classes`."""
    rows = []
    for number, (raster, labels) in enumerate(pages):
        found = {
            each.label: _measure(each, raster) for each in measure.regionprops(_as_integers(labels))
        }
        found = {k: found.get(k, {"label": k, "area": 0}) for k in sorted({*classes, *found})}
        rows += [
            {"image": name} | ({"slice": number} if len(pages) > 1 else {}) | row
            for row in found.values()
        ]
    header = list({title: None for row in rows for title in row}) or ["image", "label", "area"]
    return encode_csv(header, ([row.get(title) for title in header] for row in rows))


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


def _measure(region: Any, raster: Raster) -> dict[str, object]:
    inside, window = region.image, region.slice
    axes = "xyz"[: inside.ndim]
    area = int(inside.sum())
    row: dict[str, object] = {"label": region.label, "area": area}
    centre = region.centroid_local + [axis.start for axis in window]
    row |= {axis: round(float(at), 3) for axis, at in zip(axes, centre[::-1], strict=True)}
    row |= {f"{axis}0": span.start for axis, span in zip(axes, window[::-1], strict=True)}
    row |= {f"{axis}1": span.stop for axis, span in zip(axes, window[::-1], strict=True)}
    if inside.ndim == 2:
        shapes = ("perimeter", "axis_major_length", "axis_minor_length", "eccentricity")
        row |= {title: round(float(region[title]), 3) for title in shapes}
    means = raster.values[window][inside].mean(axis=0, dtype=np.float64)
    titles = [f"mean_{k + 1}" for k in range(len(means))] if len(means) > 1 else ["mean"]
    row |= {title: float(f"{mean:.7g}") for title, mean in zip(titles, means, strict=True)}
    size = raster.pixel_size
    if size and size.is_measured and (inside.ndim == 2 or size.z):
        measured = area * math.prod(getattr(size, axis) for axis in axes)
        row |= {"physical_area": float(f"{measured:.7g}"), "unit": f"{size.unit}^{inside.ndim}"}
    return row


def _encode(document: dict[str, Any]) -> bytes:
    return json.dumps(document, separators=(",", ":")).encode() + b"\n"
