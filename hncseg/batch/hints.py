"""Giving each job of a batch its own hints, with none dropped or reused unsaid."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import replace
from pathlib import Path
from typing import Any

from hncseg.batch.pairing import SCRIBBLES_ENDING, TRUTH_ENDINGS, Pairing, files_in, files_under
from hncseg.errors import InputError, OptionError
from hncseg.io.boxes import UNNAMED, Boxed, numbered
from hncseg.io.lists import read_boxes
from hncseg.pipeline.job import HintSources, Job, Report
from hncseg.pipeline.job_extras import SegmentExtras

LISTED = 10  # names in a note


class BatchHints:
    """The hints of a `template`, whose scribbles and truth may be folders, and a table of boxes."""

    def __init__(self, template: Job, boxes: Path | None = None) -> None:
        if boxes and (template.hints.box or template.hints.boxes):
            raise OptionError("give --box or --boxes, not both")
        self.template, self.boxes = template, boxes
        self._n_corrected = 0
        self._scribbles = _finder(template.hints.scribbles, "scribbles", SCRIBBLES_ENDING)
        self._truth = _finder(template.truth, "mask", *TRUTH_ENDINGS)
        listed = boxes and read_boxes(boxes)
        self._rows = boxes and listed and Pairing(listed.pictures, "row", boxes)
        self.categories = listed.categories if listed else _categories_drawn(template)

    def paired(self, job: Job) -> Job | Report:
        """Return the job with its scribbles, box and truth, or the report of what it lacks."""
        image = Path(job.name).absolute()
        try:
            job = self._with_boxes(job, self._rows.find(image)) if self._rows else job
            if self.categories and isinstance(job.extras, SegmentExtras):
                job = replace(job, extras=replace(job.extras, categories=self.categories))
            hints = replace(job.hints, scribbles=self._scribbles(image))
            return replace(job, hints=hints, truth=self._truth(image))
        except InputError as error:
            return Report.failure(job.name, error)

    def corrected(self, job: Job) -> Job:
        """Give a job the strokes that the editor has saved for it, unless it has typed hints."""
        outputs, typed = job.outputs, self.template.hints != HintSources()
        if typed or outputs.overwrite or outputs.file or not isinstance(job.extras, SegmentExtras):
            return job
        from hncseg.batch.corrected import as_corrected

        if (found := as_corrected(job)) is None:
            return job
        job, caption = found
        self._n_corrected += 1
        if self.categories or any(each.name for each in caption.objects):
            known = self.categories = dict(self.categories or {1: UNNAMED})
            for name in {each.name or UNNAMED: None for each in caption.objects}:
                if name not in known.values():  # after the rest, whose numbers stay
                    known[max(known) + 1] = name
            job = replace(job, extras=replace(job.extras, categories=known))
        return job

    def _with_boxes(self, job: Job, boxed: Boxed) -> Job:
        if len(boxed.boxes) == 1:
            job = replace(job, hints=replace(job.hints, box=boxed.boxes[0]))
        else:
            job = replace(job, hints=replace(job.hints, boxes=boxed.boxes))
        if not isinstance(job.extras, SegmentExtras):
            return job
        return replace(job, extras=replace(job.extras, boxed=boxed))

    def refuse_shared_files(self, n_inputs: int) -> None:
        """Refuse a file that was made for one picture, unless it is meant for all."""
        template = self.template
        given = {"scribbles": template.hints.scribbles, "truth": template.truth, **template.options}
        for name, path in given.items() if n_inputs > 1 and not template.hints.same_hints else ():
            if isinstance(path, Path) and not path.is_dir():
                other = "a folder of them, or " * (name in ("scribbles", "truth"))
                raise OptionError(
                    f"--{name.replace('_', '-')} is one file, for {n_inputs} inputs: "
                    f"give {other}--same-hints to use it for all"
                )

    def notes(self, planned: Sequence[Job | Report]) -> list[str]:
        """Tell of coordinates that serve several inputs, and of hints that serve none."""
        hints, notes = self.template.hints, []
        count = sum(1 for each in planned if isinstance(each, Job) or each.outputs)
        typed = [f"--{name}" for name in ("fg", "bg", "box") if getattr(hints, name)]
        typed += ["--box"] * bool(hints.boxes)
        if typed and count > 1 and not hints.same_hints:
            notes.append(f"All {count} inputs get the same {' and '.join(typed)}.")
        if self._n_corrected:
            notes.append(
                f"Inputs that keep their strokes from the editor: {self._n_corrected}. "
                "Give --overwrite to go without."
            )
        if unused := self._rows.unused() if self._rows else []:
            rest = f" and {len(unused) - LISTED:,} more" * (len(unused) > LISTED)
            notes.append(
                f"In --boxes, but not among the inputs: {', '.join(unused[:LISTED])}{rest}."
            )
        return notes


def _categories_drawn(template: Job) -> dict[int, str] | None:
    """Number the names that the editor gave to objects, if the run writes any."""
    path = template.hints.scribbles
    if not path or not {"coco", "dataset", "yolo"} & {*template.outputs.kinds}:
        return None
    from hncseg.io.caption import Caption

    names = set()
    for file in files_under(path, {".png"}):
        with suppress(InputError):  # which its own job will tell
            names |= {
                each.name for each in (Caption.read(file.path) or Caption(objects=())).objects
            }
    return numbered(names) if any(names) else None


def _finder(path: Path | None, what: str, *endings: str) -> Callable[[Path], Any]:
    return files_in(path, what, *endings).find if path and path.is_dir() else lambda _: path
