"""The work of `hncseg cells` on one movie."""

import io
import json

import numpy as np

from hncseg.calcium.find import Cells, find_cells
from hncseg.errors import InputError
from hncseg.io.movies import Choice, MovieFiles
from hncseg.io.png import encode_png
from hncseg.io.raster import Raster
from hncseg.pipeline.job import Encoded, Job, Outcome
from hncseg.pipeline.job_extras import CellsExtras
from hncseg.pipeline.save import encode
from hncseg.render.cells import cell_overlay

NO_CELLS = "No active cell was found. If there are some, give their width in pixels as --diameter."


def cells_file(job: Job[CellsExtras]) -> Outcome:
    """Find the cells in the job's movie, and encode the kinds of output that it asks for."""
    extras, outputs = job.extras, job.outputs
    files = [(str(part), part) for part in job.parts] if extras.join else [(job.name, job.source)]
    choice = Choice(extras.channel, extras.plane)
    with MovieFiles(files, choice, job.reading.max_megapixels) as movie:
        if movie.shape[0] == 1:
            raise InputError(
                "it is a single frame: give a folder of frames with --join, "
                "or find still cells with hncseg segment --instances"
            )
        cells = find_cells(movie, diameter=extras.diameter)
    page = Raster(cells.correlation[..., None], pixel_size=movie.pixel_size), cells.labels
    encoders = {
        "labels": lambda: encode("labels", [page], job.name, outputs.suffix("labels")),
        "overlay": lambda: Encoded(".png", encode_png(cell_overlay(cells))),
        "neurofinder": lambda: Encoded(".json", _encode_neurofinder(cells)),
        "traces": lambda: Encoded(".csv", _encode_traces(cells)),
    }
    facts = {
        "cells": len(cells),
        "frames": movie.shape[0],
        "size": movie.shape[:0:-1],
        "diameter": round(cells.diameter, 1),
        "seeds": cells.seeds,
    }
    notes = [] if len(cells) else [NO_CELLS]
    n_frames, height, width = movie.shape
    if n_frames < width / 2 > height:
        notes.append(f"It was read as {n_frames} frames of {width}×{height}; time must come first.")
    return Outcome(facts, {kind: encoders[kind]() for kind in outputs.kinds}, notes)


def _encode_neurofinder(cells: Cells) -> bytes:
    regions = [
        {"id": label, "coordinates": places.tolist()}
        for label, places in enumerate(cells.coordinates, 1)
    ]
    return json.dumps(regions, separators=(",", ":")).encode() + b"\n"


def _encode_traces(cells: Cells) -> bytes:
    header = ",".join(["frame", *(f"cell_{label + 1}" for label in range(len(cells)))])
    rows = np.column_stack([np.arange(cells.traces.shape[1]), cells.traces.T])
    table = io.BytesIO()
    np.savetxt(table, rows, "%.7g", ",", header=header, comments="")
    return table.getvalue()
