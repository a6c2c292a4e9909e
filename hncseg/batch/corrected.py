"""Keeping what was corrected in the editor when the run that it corrected is made again."""

from copy import replace

from hncseg.errors import InputError
from hncseg.io.caption import Caption
from hncseg.pipeline.job import HintSources, Job
from hncseg.pipeline.job_extras import SegmentExtras
from hncseg.pipeline.provenance import Recipe
from hncseg.pipeline.records import record_of


def as_corrected(job: Job[SegmentExtras]) -> tuple[Job, Caption] | None:
    """Return the job with the scribbles in its output folder, in place of any boxes.

    That is only if the editor saved them for these very bytes, and with this job's options.
    """
    path = job.outputs.scribbles
    try:
        record, caption = record_of(path), Caption.read(path)
    except InputError:
        return None
    if record is None or caption is None:
        return None
    reading = replace(job.reading, channels=caption.channels, stain=caption.stain)
    if reading != job.reading and (job.reading.channels or job.reading.stain):
        return None
    drawn = replace(job, hints=HintSources(scribbles=path), reading=reading, extras=SegmentExtras())
    made = Recipe(drawn).provenance()
    if (made.content, made.options) != (record.made.content, record.made.options):
        return None
    outputs = replace(job.outputs, optional=(*job.outputs.optional, "labels"))
    return replace(drawn, outputs=outputs, extras=SegmentExtras(job.extras.cutout)), caption
