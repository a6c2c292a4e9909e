"""Pictures of a whole chain: its curves, and a sheet of its nested masks."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from hncseg.arrays import Array, Floats, Integers
from hncseg.render.figures import ACCENT, INK, by_rank, encode_figure

MARKED_POINTS = 200  # more markers would only thicken the line
THINNEST = 20  # a picture more times longer than wide is stretched, or it would be a hairline


def chain_plot(table: Mapping[str, Array], levels: Floats, best: int | None, suffix: str) -> bytes:
    """Draw the levels and three curves from the breakpoint table, with the `best` set marked."""
    figure = Figure((11, 8), layout="constrained")
    picture, growth, hull, ratios = figure.subplots(2, 2).flat
    is_thin = max(levels.shape) > THINNEST * min(levels.shape)
    picture.imshow(by_rank(-levels), aspect="auto" if is_thin else "equal")
    picture.set_title("Levels, by rank; light enters first")
    picture.set_axis_off()
    style = {"color": INK, "marker": "." if len(table["beta"]) <= MARKED_POINTS else ""}
    beta, size = table["beta"], table["size"]
    growth.step(np.repeat(beta[1:], 2), np.repeat(size, 2)[1:-1], **style)
    steps = np.abs(beta[np.isfinite(beta) & (beta != 0)])
    linear = max(np.quantile(steps, 0.05), 1e-9) if steps.size else 1
    growth.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(linear)))
    growth.xaxis.get_major_locator().set_params(numticks=9)
    growth.set(title=f"{len(beta) - 1:,} breakpoints", xlabel="β", ylabel="pixels in S")
    hull.plot(table["volume"], table["cut"], **style)
    hull.set(title="The slope of each step is its β", xlabel="volume q(S)", ylabel="cut")
    drawn = np.isfinite(table["nc"]) & (table["nc"] > 0)
    ratios.plot(size[drawn], table["nc"][drawn], **style)
    ratios.set(
        title="Normalized cut", xlabel="pixels in S", yscale="log" if drawn.any() else "linear"
    )
    if best is not None:
        hull.plot(table["volume"][best], table["cut"][best], "o", color=ACCENT, label="lowest NC")
        ratios.axvline(size[best], color=ACCENT, linewidth=1)
        hull.legend()
    for axes in growth, hull, ratios:
        axes.spines[["top", "right"]].set_visible(False)
    return encode_figure(figure, suffix)


def varied_sets(sizes: Integers, count: int, best: int | None) -> list[int]:
    """Choose `count` sets, the `best` among them, each as far in size as can be from the others."""
    chosen = [best or 0]
    while len(chosen) < min(count, len(sizes)):
        chosen.append(int(np.abs(sizes[:, None] - sizes[chosen]).min(axis=1).argmax()))
    return sorted(chosen)
