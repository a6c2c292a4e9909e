"""The work of `hncseg compare` on one file."""

import math
import threading
from pathlib import Path
from typing import Any

from hncseg.arrays import Mask
from hncseg.errors import InputError
from hncseg.image.compare import Side, compare_picture
from hncseg.image.hints import size_text
from hncseg.io.images import read_labels
from hncseg.io.raster import Raster
from hncseg.metrics.objects import iou
from hncseg.pipeline.evaluate import true_object
from hncseg.pipeline.job import Encoded, Job, Outcome
from hncseg.pipeline.job_extras import CompareExtras
from hncseg.pipeline.load import load_page, load_settings
from hncseg.pipeline.save import encode
from hncseg.pipeline.summary import summary_row

type Truth = tuple[Mask, Mask]  # the object, and the pixels that are not scored
_DRAWING = threading.Lock()  # a Dask worker runs jobs in threads, and Matplotlib allows one


def compare_file(job: Job[CompareExtras]) -> Outcome:
    """Cut the job's picture both ways, and encode the figure and the masks."""
    raster, hints = load_page(job)
    truth = _read_truth(job, job.truth, raster) if job.truth else None
    settings = load_settings(job)
    found = compare_picture(raster.picture, hints, settings, working_size=job.extras.working_size)
    sides = {"spectral": found.spectral, "combinatorial": found.combinatorial}
    facts: dict[str, Any] = {method: _scores(side, truth) for method, side in sides.items()}
    plain, ours = found.plain, found.combinatorial
    nc_sign = facts["spectral"]["nc_sign"] = plain.nc_sign if plain else None
    sign = facts["spectral"]["value_sign"] = plain.score_sign if plain else None
    facts |= {
        "criterion": ours.result.criterion,
        "seeding": ours.result.seeding,
        "residual": plain.eigenpair.residual if plain and plain.eigenpair else None,
        "nc": ours.result.nc,
        "nc_sign": nc_sign,
        "lower_bound": plain.lower_bound if plain else None,
        "ratio": _ratio(facts["spectral"]["value"], ours.score),
        "ratio_sign": _ratio(sign, ours.score),
        "compared_by": found.criterion or "nc",
        "size": raster.shape[::-1],
        "working_size": found.working_shape[::-1],
    }
    files = {}
    for kind in job.outputs.kinds:
        method, _, form = kind.partition("_")
        if kind == "figure":
            from hncseg.render.figures import comparison_figure  # loads Matplotlib

            suffix = job.outputs.suffix(kind) or ".png"
            with _DRAWING:
                files[kind] = Encoded(suffix, comparison_figure(raster.picture, found, suffix))
        elif side := sides[method]:
            pages = [(raster, side.result.parts)]
            files[kind] = encode(form, pages, job.name, job.outputs.suffix(kind))
    return Outcome(facts, files, found.notes, summary_row(facts))


def _read_truth(job: Job, path: Path, raster: Raster) -> Truth:
    labels = read_labels(path, max_megapixels=job.reading.max_megapixels, onto=raster.scan)
    if labels.shape != (shape := raster.shape):
        raise InputError(f"{path} is {size_text(labels.shape)}, the image {size_text(shape)}")
    return true_object(labels)


def _scores(side: Side | None, truth: Truth | None) -> dict[str, Any]:
    scores = {
        "nc": side and side.result.nc,
        "value": side and side.score,
        "seconds": side and round(side.seconds, 4),
    }
    return scores if truth is None else scores | {"iou": side and iou(side.result.mask, *truth)}


def _ratio(score: float | None, ours: float | None) -> float | None:
    if score is None or ours is None:
        return None
    return 1.0 if score == ours else score / ours if ours else math.inf
