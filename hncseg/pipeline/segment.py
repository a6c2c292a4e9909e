"""The work of `hncseg segment` on one file."""

from pathlib import Path
from typing import Any

import numpy as np

from hncseg.errors import InputError
from hncseg.image.result import Segmentation
from hncseg.image.segment import segment_picture
from hncseg.metrics.partitions import distinct_labels
from hncseg.options import ExamplesGoal, Goal, given
from hncseg.pipeline.job import Job, Outcome
from hncseg.pipeline.load import Page, load_pages, load_settings
from hncseg.pipeline.save import encode
from hncseg.render.overlay import Legend, legend_of


def segment_file(job: Job) -> Outcome:
    """Segment each page of the job's file and encode the kinds of output that it asks for."""
    pages, settings = load_pages(job), load_settings(job)
    if "alternatives" in given(settings.goal) and len(pages) > 1:
        raise InputError(f"--alternatives takes one of its {len(pages)} pages: choose with --page")
    results = [segment_picture(page.raster.picture, page.hints, settings) for page in pages]
    labelled = [(page.raster, result.parts) for page, result in zip(pages, results, strict=True)]
    kinds, name = job.outputs.kinds, Path(job.name).name
    if any(result.labels is not None for result in results):
        kinds = job.outputs.labelled_kinds()

    # Alternatives come first: once the kinds asked for exist, the job counts as done.
    files = {
        f"alternative_{number}": encode("mask", [(pages[0].raster, mask)], name)
        for number, (_, mask) in enumerate(results[0].alternatives, 1)
    }
    legend = _legend(settings.goal, results)
    masks = [(page.raster, result.mask) for page, result in zip(pages, results, strict=True)]
    for kind in kinds:
        found = masks if kind == "mask" else labelled
        files[kind] = encode(kind, found, name, job.outputs.suffix(kind), legend)
    notes = list(dict.fromkeys(note for result in results for note in result.notes))
    notes += [*_notes_on_clicks(pages), *_notes_on_saved_strokes(job)]
    facts = _facts(results[0]) if len(results) == 1 else _facts_of_pages([*map(_facts, results)])
    return Outcome(facts, files, notes, scores={"confidence": facts["confidence"]})


def _legend(goal: Goal, results: list[Segmentation]) -> Legend | None:
    """Return the classes' colours, also for any that a picture's own strokes have added."""
    if not isinstance(goal, ExamplesGoal) or goal.instances:
        return None
    found = {label for result in results for label in distinct_labels(result.parts).tolist()}
    return legend_of(sorted({*goal.examples.classes, *found} - {0}), goal.examples.colours)


def _facts_of_pages(slices: list[dict[str, Any]]) -> dict[str, Any]:
    area = sum(facts["area"] for facts in slices)
    rated = [facts["confidence"] for facts in slices if facts["confidence"] is not None]
    whole = {"nc": None, "confidence": min(rated, default=None), "area": area, "slices": slices}
    return whole | {key: slices[0][key] for key in ("criterion", "seeding")}


def _notes_on_saved_strokes(job: Job) -> list[str]:
    """Point out the editor's work on this picture, if the run goes without it."""
    outputs = job.outputs
    name = outputs.name("scribbles", ".png")
    if job.hints.scribbles or outputs.file or not (outputs.home / name).is_file():
        return []
    return [f"The strokes in {outputs.folder / name} are not used without --scribbles."]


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
