"""The work of `hncseg segment` on one file."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from hncseg.errors import InputError
from hncseg.image.channels import listed
from hncseg.image.hints import Hints, size_text
from hncseg.image.result import Segmentation
from hncseg.image.segment import segment_picture
from hncseg.io.colour_names import parse_colour
from hncseg.io.raster import Raster
from hncseg.metrics.partitions import distinct_labels
from hncseg.options import given
from hncseg.pipeline.job import Encoded, Job, Outcome
from hncseg.pipeline.job_extras import SegmentExtras
from hncseg.pipeline.load import Page, load_pages, load_settings
from hncseg.pipeline.save import encode
from hncseg.render.overlay import Legend, legend_of


def segment_file(job: Job[SegmentExtras]) -> Outcome:
    """Segment each page of the job's file and encode the kinds of output that it asks for."""
    pages, settings = load_pages(job), load_settings(job)
    if "alternatives" in given(settings.goal) and len(pages) > 1:
        raise InputError(f"--alternatives takes one of its {len(pages)} pages: choose with --page")
    _check_size(job, pages[0].raster)
    results = [segment_picture(page.raster.picture, page.hints, settings) for page in pages]
    return outcome_of(job, pages, results)


def outcome_of(job: Job[SegmentExtras], pages: list[Page], results: list[Segmentation]) -> Outcome:
    """Encode the pages' results, and say what is known about them."""
    found = [(page.raster, result) for page, result in zip(pages, results, strict=True)]
    kinds, name = job.outputs.kinds, Path(job.name).name
    if any(result.labels is not None for result in results):
        kinds = job.outputs.labelled_kinds()

    # Alternatives come first: once the kinds asked for exist, the job counts as done.
    files = {
        f"alternative_{number}": encode("mask", [(pages[0].raster, mask)], name)
        for number, (_, mask) in enumerate(results[0].alternatives, 1)
    }
    classes, own = _legend(job, results), _colours_of(pages[0].hints)
    files |= {
        k: encode_found(k, job, found, classes or (own if k == "overlay" else None)) for k in kinds
    }
    notes = list(dict.fromkeys(note for result in results for note in result.notes))
    notes += [*_notes_on_clicks(pages), *_notes_on_saved_strokes(job)]
    notes += _notes_on_channels(job, pages[0].raster)
    facts = _facts(results[0]) if len(results) == 1 else _facts_of_pages([*map(_facts, results)])
    scores = {"confidence": facts["confidence"]}
    if n_boxes := len(job.hints.boxes or ()) or bool(job.hints.box):
        labels = {k for result in results for k in distinct_labels(result.parts).tolist()}
        facts["empty_boxes"] = [k for k in range(1, n_boxes + 1) if k not in labels]
        scores["empty_boxes"] = len(facts["empty_boxes"])
    return Outcome(facts, files, notes, scores)


def encode_found(
    kind: str,
    job: Job[SegmentExtras],
    found: list[tuple[Raster, Segmentation]],
    legend: Legend | None = None,
) -> Encoded:
    """Encode one kind of output. Only the code that it needs is loaded."""
    name, suffix = Path(job.name).name, job.outputs.suffix(kind)
    if kind in ("cutout", "alpha"):
        from hncseg.pipeline.cutout import encode_alpha, encode_cutout

        return (encode_alpha if kind == "alpha" else encode_cutout)(
            found, job.extras.cutout, suffix
        )
    if kind in ("coco", "dataset", "yolo"):
        from hncseg.pipeline.annotations import Annotations

        return Annotations(job, found).encode(kind)
    pages = [(raster, result.mask if kind == "mask" else result.parts) for raster, result in found]
    if kind == "measurements":
        from hncseg.io.measurements import rows_of

        rows = rows_of(pages, name, legend or (), full=True)
        return Encoded(".json", json.dumps(rows).encode())
    return encode(kind, pages, name, suffix, legend)


def _check_size(job: Job[SegmentExtras], raster: Raster) -> None:
    """Refuse boxes that were drawn on a picture of another size, or before it was turned."""
    stated = (job.extras.boxed and job.extras.boxed.image) or {}
    shape = stated.get("height") or raster.shape[-2], stated.get("width") or raster.shape[-1]
    if shape != raster.shape[-2:]:
        raise InputError(f"it is {size_text(raster.shape)}, but {size_text(shape)} in --boxes")


def _notes_on_channels(job: Job, raster: Raster) -> list[str]:
    """Point out that channels which are no colours were all used."""
    names = raster.channel_names
    are_colours = len(names) == 1 or (raster.pixels.shape[-1] == 3 and not raster.stated_names)
    if are_colours or raster.chosen or raster.stain or job.options.get("examples"):
        return []
    return [f"All of its channels were used: {listed(names)}. Choose with --channel."]


def _legend(job: Job, results: list[Segmentation]) -> Legend | None:
    """Return the classes' colours, also for any that a picture's own strokes have added."""
    if not (examples := job.options.get("examples")) or job.options.get("instances"):
        return None
    found = {label for result in results for label in distinct_labels(result.parts).tolist()}
    return legend_of(sorted({*examples.classes, *found} - {0}), examples.colours)


def _colours_of(hints: Hints) -> Legend | None:
    """Return the colours that several objects have in the editor."""
    objects = (hints.are_several and hints.objects) or ()
    return {k: parse_colour(each.colour) for k, each in enumerate(objects, 1)} or None


def _facts_of_pages(slices: list[dict[str, Any]]) -> dict[str, Any]:
    area = sum(facts["area"] for facts in slices)
    rated = [facts["confidence"] for facts in slices if facts["confidence"] is not None]
    whole = {"nc": None, "confidence": min(rated, default=None), "area": area, "slices": slices}
    return whole | {key: slices[0][key] for key in ("criterion", "seeding")}


def _notes_on_saved_strokes(job: Job) -> list[str]:
    """Point out the editor's work on this picture, if the run goes without it."""
    outputs = job.outputs
    if job.hints.scribbles or outputs.file or not outputs.scribbles.is_file():
        return []
    typed = outputs.folder / outputs.scribbles.name
    return [f"The strokes in {typed} are not used without --scribbles."]


def _notes_on_clicks(pages: list[Page]) -> list[str]:
    """Point out each click on the object that the mask cannot hold."""
    missed = dict.fromkeys(
        ",".join(map(str, point))
        for raster, hints in pages
        for point in hints.fg
        if raster.picture.valid is not None and not raster.picture.valid[tuple(point[::-1])]
    )
    return [f"--fg {point} is on a transparent or NaN pixel, and is ignored." for point in missed]


def _facts(result: Segmentation) -> dict[str, Any]:
    facts: dict[str, Any] = {
        "nc": result.nc,
        "confidence": None if result.confidence is None else round(float(result.confidence), 3),
        "criterion": result.criterion,
        "seeding": result.seeding,
        "residual": result.residual,
        "value": result.value,
        "optimal": bool(result.optimal),
        "beta": result.beta,
        "size": result.mask.shape[::-1],
        "working_size": result.working_shape[::-1],
        "area": int(np.count_nonzero(result.mask)),
    }
    if result.labels is not None:
        facts["regions"] = int(np.count_nonzero(distinct_labels(result.labels)))
    if result.alternatives:
        facts["alternatives"] = [
            {"output": f"alternative_{number}", "beta": beta}
            for number, (beta, _) in enumerate(result.alternatives, 1)
        ]
    return facts
