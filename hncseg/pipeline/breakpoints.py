"""The work of `hncseg breakpoints` on one file."""

from collections.abc import Mapping

import numpy as np

from hncseg.arrays import Array, Floats
from hncseg.cuts.chain import Chain
from hncseg.cuts.table import breakpoint_table
from hncseg.image.modes.plain.mode import PlainMode
from hncseg.image.modes.plain.nodes import Nodes
from hncseg.image.result import NOTHING_TO_SPLIT
from hncseg.image.scene import Scene
from hncseg.image.segment import pose, start
from hncseg.io.tiff_writing import encode_tiff
from hncseg.pipeline.chain_table import encode_table
from hncseg.pipeline.job import Encoded, Job, Outcome
from hncseg.pipeline.job_extras import BreakpointsExtras
from hncseg.pipeline.load import load_page, load_settings

SHEET_COLUMNS, SHEET_MASKS, SHEET_INCHES = 4, 12, 3.0


def breakpoints_file(job: Job[BreakpointsExtras]) -> Outcome:
    """Solve the job's picture once, and encode every view of its chain that is asked for."""
    raster, hints = load_page(job)
    settings, extras = load_settings(job), job.extras
    mode = start(PlainMode, Scene.of(raster.picture, settings.graph), hints, settings.goal)
    search = mode.search(pose(mode))
    chain, nodes, inner = search.chain(), search.nodes, search.inner_graph(extras.inner_alpha)
    table = breakpoint_table(chain, extras.b, extras.lam, inner)
    best = int(table["nc"].argmin()) if np.isfinite(table["nc"]).any() else None
    levels = nodes.on_picture(chain.levels, np.nan)
    suffix = job.outputs.suffix
    encoders = {
        "breakpoints": lambda: encode_table(table),
        "levels": lambda: Encoded(".tif", encode_tiff([levels[..., None]], None)),
        "plot": lambda: _plot(table, levels, best, suffix("plot") or ".png"),
        "sheet": lambda: _sheet(nodes, chain, table, best, suffix("sheet") or ".png"),
    }
    facts = {
        "breakpoints": len(chain.breakpoints),
        "seeding": "given" if hints else "automatic",
        "nc": None if best is None else float(table["nc"][best]),
        "beta": None if best is None else float(chain.sets.beta[best]),
        "size": raster.shape[::-1],
        "working_size": nodes.grid.shape[::-1],
    }
    notes = (*search.notes, NOTHING_TO_SPLIT) if search.is_flat else search.notes
    return Outcome(facts, {kind: encoders[kind]() for kind in job.outputs.kinds}, notes)


def _plot(table: Mapping[str, Array], levels: Floats, best: int | None, suffix: str) -> Encoded:
    from hncseg.render.chain import chain_plot  # Matplotlib loads only if something is drawn

    return Encoded(suffix, chain_plot(table, levels, best, suffix))


def _sheet(
    nodes: Nodes, chain: Chain, table: Mapping[str, Array], best: int | None, suffix: str
) -> Encoded:
    from hncseg.render.chain import varied_sets
    from hncseg.render.figures import drawn_on, panel_sheet, thumbnail

    picture, panels = nodes.scene.original, []
    small = thumbnail(picture)
    for k in varied_sets(table["size"], SHEET_MASKS, best):
        title = (
            f"β = {chain.sets.beta[k]:.3g}, {table['size'][k]:,} pixels\nNC {table['nc'][k]:.3g}"
        )
        mask = nodes.on_picture(chain.mask(k))
        panels.append((title + (", the lowest" if k == best else ""), drawn_on(small, mask)))
    columns = min(SHEET_COLUMNS, len(panels))
    return Encoded(suffix, panel_sheet(panels, picture.shape, columns, SHEET_INCHES, suffix))
