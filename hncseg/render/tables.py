"""A table's rows on their leading components, coloured by class or cluster."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hncseg.arrays import Floats, Integers
from hncseg.render.figures import encode_figure

# More points of one panel only hide each other.
MOST_POINTS = 20_000
# The palette's strong colours come first; further groups share its grey.
PALETTE = np.array(colormaps["tab20"](np.r_[0:14:2, 16, 18, 1:14:2, 17, 19, 15]))


def scatter_figure(points: Floats, codes: Integers, names: Sequence[str], n_given: int) -> bytes:
    """Draw the first `n_given` rows, whose labels were given, beside the others, as a PNG."""
    rows = np.arange(len(points))
    panels = {"Labelled": rows[:n_given], "Predicted" if n_given else "Clusters": rows[n_given:]}
    panels = {title: shown for title, shown in panels.items() if len(shown)}
    by_size = np.argsort(-np.bincount(codes, minlength=len(names)), kind="stable")
    colours = PALETTE[np.minimum(np.argsort(by_size), len(PALETTE) - 1)]

    figure = Figure((1.6 + 4.6 * len(panels), 4.6), layout="constrained")
    every_axes = figure.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)[0]
    for axes, (title, members) in zip(every_axes, panels.items(), strict=True):
        shown = np.random.default_rng(0).permutation(members)[:MOST_POINTS]
        size = np.clip(12_000 / len(shown), 2, 30)
        axes.scatter(*points[shown].T, s=size, c=colours[codes[shown]], linewidths=0, alpha=0.85)
        axes.set(title=f"{title}: {len(members):,} rows", xlabel="first component")
        axes.spines[["top", "right"]].set_visible(False)
    every_axes[0].set_ylabel("second component")
    _add_legend(figure, [names[code] for code in by_size.tolist()])
    return encode_figure(figure)


def _add_legend(figure: Figure, names: list[str]) -> None:
    if len(names) > len(PALETTE):
        names = [*names[: len(PALETTE) - 1], "others"]
    dots = [Line2D([], [], marker="o", linestyle="", color=c) for c in PALETTE[: len(names)]]
    legend = figure.legend(dots, ["?"] * len(names), loc="outside right upper", frameon=False)
    for text, name in zip(legend.get_texts(), names, strict=True):
        # The font lacks most scripts, and a dollar sign in a name must not start a formula.
        text.set(text=name[:20].encode("latin-1", "replace").decode("latin-1"), parse_math=False)
