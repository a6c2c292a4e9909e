"""The figures of a comparison, as bytes that are the same on every run."""

import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from hncseg.arrays import Array, Floats
from hncseg.image.compare import Comparison, Side
from hncseg.image.picture import Picture
from hncseg.io.png import sign_png
from hncseg.io.signature import SIGNATURE
from hncseg.render.overlay import ABSENT, display, overlay

DPI = 100
PANEL_INCHES = 3.8  # a panel's longer side
TITLE_INCHES = 0.55
NAMED_BARS = 60  # more names would overlap
# What each format would otherwise say of the library's version and of the time.
METADATA: dict[str, dict[str, Any]] = {
    ".png": {"Software": None},
    ".pdf": {"Creator": SIGNATURE, "Producer": None, "CreationDate": None},
    ".svg": {"Creator": SIGNATURE, "Date": None},
}
INK, FAINT, ACCENT = "#1f5fa8", "#9aa5b1", "#d1495b"


def comparison_figure(picture: Picture, comparison: Comparison, suffix: str = ".png") -> bytes:
    """Draw the original, each method's mask, the default mask, the eigenvector and the levels."""
    small, scored = thumbnail(picture), comparison.criterion or "NC"
    panels = [
        ("Original", small),
        _method_panel("Spectral (Shi–Malik)", small, comparison.spectral, scored),
        _method_panel("Combinatorial (HNC)", small, comparison.combinatorial, scored),
    ]
    if (plain := comparison.plain) is None:
        return panel_sheet(panels, picture.shape, columns=3, suffix=suffix)
    vector = plain.eigenvector
    panels += [
        ("hncseg segment\nwith no options", drawn_on(small, plain.default.mask)),
        ("Fiedler vector\nby rank", None if vector is None else by_rank(vector)),
        ("Levels of the chain\nby rank; light enters first", by_rank(-plain.levels)),
    ]
    return panel_sheet(panels, picture.shape, columns=3, suffix=suffix)


def ratio_chart(names: Sequence[str], ratios: Sequence[float], scored: str = "NC") -> bytes:
    """Draw each image's spectral score over its combinatorial one, in rising order."""
    order = np.argsort(ratios, kind="stable")
    values = np.asarray(ratios, float)[order]
    figure = Figure((min(12.0, 5 + 0.15 * len(values)), 4.2), layout="constrained")
    axes = figure.subplots()
    axes.bar(range(len(values)), values - 1, bottom=1, color=np.where(values < 1, ACCENT, INK))
    axes.axhline(1, color="black", linewidth=0.8)
    axes.set(yscale="log", ylabel=f"spectral {scored} / combinatorial {scored}", xticks=[])
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(lambda x, _: f"{x:g}" if f"{x:e}"[0] in "25" else "")
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title(f"Above 1, the combinatorial cut is the better (median {np.median(values):.3g})")
    if len(values) <= NAMED_BARS:
        # The font lacks most scripts, and a dollar sign in a name must not start a formula.
        labels = [names[k][-24:].encode("latin-1", "replace").decode("latin-1") for k in order]
        axes.set_xticks(range(len(values)), labels, rotation=90, fontsize=8, parse_math=False)
    else:
        axes.set_xlabel(f"{len(values)} images")
    return encode_figure(figure)


def panel_sheet(
    panels: Sequence[tuple[str, Array | None]],
    shape: tuple[int, ...],
    columns: int,
    inches: float = PANEL_INCHES,
    suffix: str = ".png",
) -> bytes:
    """Lay out titled pictures that all have the proportions of `shape`."""
    rows = math.ceil(len(panels) / columns)
    height, width = np.maximum(np.multiply(shape, inches / max(shape)), (0.5, 2.2))
    cell = np.array([width + 0.1, height + TITLE_INCHES])
    size = cell * (columns, rows) + 0.1
    figure = Figure(tuple(size))
    for number, (title, rgb) in enumerate(panels):
        corner = cell * (number % columns, rows - 1 - number // columns) + 0.1
        axes = figure.add_axes((*corner / size, width / size[0], height / size[1]))
        axes.set_title(title, fontsize=11)
        axes.set_axis_off()
        if rgb is not None:
            _draw(axes, rgb, inches if suffix == ".png" else None)
    return encode_figure(figure, suffix)


def thumbnail(picture: Picture) -> Array:
    """Return uint8 RGB of about a panel's size."""
    scale = min(1, 2 * PANEL_INCHES * DPI / max(picture.shape))
    # Pillow's own thumbnail rounds a thin picture's short side down to nothing.
    height, width = (max(1, round(side * scale)) for side in picture.shape)
    return np.asarray(Image.fromarray(display(picture)).resize((width, height), reducing_gap=2))


def drawn_on(rgb: Array, labels: Array) -> Array:
    """Return a picture's thumbnail with its full-size labels drawn on."""
    sides = zip(labels.shape, rgb.shape, strict=False)
    centres = [(2 * np.arange(small) + 1) * full // (2 * small) for full, small in sides]
    return overlay(Picture(rgb), labels[np.ix_(*centres)])


def by_rank(values: Floats) -> Array:
    """Colour values by their rank, since they span many orders of magnitude. NaN is grey."""
    known = ~np.isnan(values)
    _, which, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2) / (len(which) or 1)
    rgb = np.full((*values.shape, 3), ABSENT, np.uint8)
    rgb[known] = np.asarray(colormaps["magma"](ranks, bytes=True))[which, :3]
    return rgb


def encode_figure(figure: Figure, suffix: str = ".png") -> bytes:
    """Return a figure as a PNG, PDF or SVG that is signed as ours."""
    content = io.BytesIO()
    quick: dict[str, Any] = {"pil_kwargs": {"compress_level": 2}} if suffix == ".png" else {}
    # Journals refuse the default fonts of a PDF, and the ids in an SVG are random without a salt.
    with rc_context({"pdf.fonttype": 42, "svg.hashsalt": SIGNATURE}):
        figure.savefig(content, format=suffix[1:], dpi=DPI, metadata=METADATA[suffix], **quick)
    return sign_png(content.getvalue()) if suffix == ".png" else content.getvalue()


def _method_panel(
    name: str, small: Array, side: Side | None, scored: str
) -> tuple[str, Array | None]:
    if side is None:
        return f"{name}\ndid not converge", None
    score = "nothing to split" if side.score is None else f"{scored} {side.score:.3g}"
    return f"{name}\n{score}", drawn_on(small, side.result.parts)


def _draw(axes: Axes, rgb: Array, inches: float | None) -> None:
    """Draw a picture so many inches long, or as it is. Pillow resamples several times as fast."""
    if inches and (scale := inches * DPI / max(rgb.shape[:2])) < 1:
        size = [max(1, round(side * scale)) for side in rgb.shape[1::-1]]
        rgb = np.asarray(Image.fromarray(rgb).resize((size[0], size[1]), Image.Resampling.HAMMING))
    axes.imshow(rgb, interpolation="nearest" if inches else None)
