"""The combinatorial split beside Shi–Malik: the NC ratio by image, and time against pixels.

    python scripts/benchmarks/spectral.py [--data PHOTOS] [--charts FOLDER]

Both get one graph, w = exp(−100|ΔI|) with 4 neighbours, and keep 5% of the volume on each side.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from pixel_problems import PHOTOS, geometric_mean, grey, print_row, seconds
from scipy import sparse
from scipy.sparse.linalg import eigsh
from threadpoolctl import threadpool_limits

import hncseg
from hncseg.render.figures import encode_figure, ratio_chart

MIN_SHARE = 0.05
SIDES = (80, 160, 320, 512)


def graph_of(photo, side):
    return hncseg.pixel_graph(grey(photo, side), similarity="exponential", alpha=100, neighbors=4)


def plain_eigsh(graph):
    """SciPy's shift-invert solver as it is usually called, without any rounding."""
    degrees = sparse.diags_array(graph.degrees, format="csc")
    laplacian = (degrees - graph.to_scipy()).tocsc()
    return eigsh(laplacian, 2, degrees, sigma=-1e-13, tol=1e-4, maxiter=30)


METHODS = {
    "combinatorial": lambda graph: hncseg.best_split(graph, min_share=MIN_SHARE),
    "spectral": lambda graph: hncseg.spectral_cut(graph, min_share=MIN_SHARE),
    "eigsh alone": plain_eigsh,
}


def ratios(photos):
    graphs = (graph_of(photo, 160) for photo in photos)
    values = np.array(
        [METHODS["spectral"](g).value / METHODS["combinatorial"](g).value for g in graphs]
    )
    print(
        f"Sweep NC over ours on {len(values)} images at 160²: median {np.median(values):.2f}, "
        f"geometric mean {geometric_mean(values):.2f}, from {values.min():.2f} to "
        f"{values.max():.1f}; ours is no worse on {np.mean(values > 1 - 1e-9):.0%}."
    )
    return ratio_chart([Path(photo).stem for photo in photos], values)


def times(photos):
    print_row("size", *(f"{name}, ms" for name in METHODS))
    table = []
    for side in SIDES:
        graphs = [graph_of(photo, side) for photo in photos]
        table.append(
            [geometric_mean([seconds(run, g)[0] for g in graphs]) for run in METHODS.values()]
        )
        print_row(f"{side}²", *(f"{1e3 * time:.0f}" for time in table[-1]))
    figure = Figure((6, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.loglog(np.square(SIDES), table, "o-", label=list(METHODS))
    axes.set(xlabel="pixels", ylabel="seconds", title="Time for one split")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend()
    return encode_figure(figure)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of JPEG photos, for scikit-image's")
    parser.add_argument("--charts", type=Path, default=Path("hncseg-out"))
    options = parser.parse_args()
    threadpool_limits(1)  # as hncseg does for itself
    photos = sorted(options.data.rglob("*.jpg")) if options.data else PHOTOS
    for run in METHODS.values():
        run(graph_of("camera", 100))
    options.charts.mkdir(parents=True, exist_ok=True)
    (options.charts / "nc-ratios.png").write_bytes(ratios(photos))
    (options.charts / "time-by-pixels.png").write_bytes(times(photos[:4]))
    print(f"The charts are in {options.charts}")
