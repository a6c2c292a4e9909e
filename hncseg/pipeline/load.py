"""Reading all that a job names: its pages, their hints, and the arrays among its options."""

import math
from copy import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hncseg.arrays import Array
from hncseg.errors import InputError, OptionError
from hncseg.image.channels import channel_numbers
from hncseg.image.hints import Hints
from hncseg.io.caption import Caption
from hncseg.io.images import read_array, read_images, read_scan_header, read_sheets
from hncseg.io.raster import Raster
from hncseg.io.units import PixelSize
from hncseg.options import Settings
from hncseg.pipeline.job import Job, Reading

if TYPE_CHECKING:
    from hncseg.image.learning import Example


class Page(NamedTuple):
    """A picture or volume that is segmented by itself."""

    raster: Raster
    hints: Hints


def load_pages(job: Job) -> list[Page]:
    """Read the job's file: one page, or several for frames, time points and `--slices`."""
    reading, given = job.reading, job.hints
    rasters = read_images(job.source, max_megapixels=reading.max_megapixels, name=job.name)
    if reading.spacing:
        rasters = [_with_spacing(raster, reading.spacing) for raster in rasters]
    rasters = [as_chosen(raster, reading) for raster in rasters]
    if reading.slices or reading.page is not None:
        rasters = [plane for raster in rasters for plane in raster.planes()]
    chosen = range(len(rasters))
    if reading.page is not None:
        if reading.page not in chosen:
            raise InputError(f"there is no page {reading.page}; the last is {len(rasters) - 1}")
        chosen = chosen[reading.page : reading.page + 1]
    flat = any(len(point) == 2 for point in (*given.fg, *given.bg))
    flat |= any(len(box) == 4 for box in (given.box or (), *(given.boxes or ())))
    if flat and len(rasters[0].shape) == 3:
        raise InputError("it is a volume: give hints as X,Y,Z, or use --slices or --page")
    if given.fg or given.bg or given.box or given.boxes:
        _refuse_sharing(job, "the points or the box", len(chosen))
    if any(isinstance(value, Path) for value in job.options.values()):
        _refuse_sharing(job, "the features or node weights", len(chosen))
    caption = Caption.read(given.scribbles) if given.scribbles else None
    scribbles = _scribbles(job, caption, rasters, chosen) if given.scribbles else {}
    return [Page(rasters[k], hints_of(job, scribbles.get(k), caption)) for k in chosen]


def as_chosen(raster: Raster, reading: Reading) -> Raster:
    """Return a raster in which objects are found in the chosen channels or stain."""
    if not (reading.channels or reading.stain):
        return raster
    chosen = channel_numbers(reading.channels, raster.channel_names)
    return replace(raster, chosen=chosen, stain=reading.stain)


def hints_of(job: Job, strokes: Array | None, caption: Caption | None) -> Hints:
    """Join a page's strokes, and what the editor stored with them, to the hints that were typed."""
    given, examples = job.hints, job.options.get("examples")
    typed = Hints(given.fg, given.bg, given.box, strokes, given.boxes)
    if caption and examples and strokes is not None and not caption.classes:
        return replace(typed, scribbles=caption.as_classes(examples.names)[0][strokes])
    if not caption or caption.version == 1 or caption.classes or examples:
        return typed
    if job.options.get("regions"):
        return typed
    drawn = Hints.of_objects(caption.objects, strokes)
    if drawn.are_several and (given.fg or given.box or given.boxes is not None):
        raise InputError(f"{given.scribbles} has its own objects, so it takes no --fg or box")
    if given.boxes is not None:
        return replace(typed, scribbles=drawn.scribbles)
    return replace(drawn, fg=given.fg, bg=given.bg, box=given.box or drawn.box)


def load_page(job: Job) -> Page:
    """Read the job's file for work that takes one flat picture."""
    if job.hints.boxes is not None:
        raise OptionError(
            f"it has {len(job.hints.boxes)} boxes, and only segment takes other than one"
        )
    pages = load_pages(job)
    if pages[0].hints.are_several:
        raise InputError("its scribbles are not of one object, which only segment takes")
    count = sum(len(page.raster.planes()) for page in pages)
    if count > 1:
        raise InputError(f"it has {count} pages; choose one with --page, from 0")
    return pages[0]


def load_examples(job: Job) -> tuple[list[Example], dict[int, tuple[int, ...]]]:
    """Read the marked pages of an example, and the colour that its scribbles give each class."""
    from hncseg.image.learning import checked_example
    from hncseg.io.scribbles import colours_of

    assert job.hints.scribbles is not None
    try:
        pages = load_pages(job)
    except InputError as error:
        raise InputError(f"{job.name}: {str(error).removeprefix(f'{job.name}: ')}") from error
    marked = [(raster, hints.scribbles) for raster, hints in pages if hints.scribbles is not None]
    drawn = read_sheets(
        job.hints.scribbles, marked[0][0], max_megapixels=job.reading.max_megapixels
    )
    examples = [checked_example(raster.picture, strokes, job.name) for raster, strokes in marked]
    return examples, colours_of(drawn[0], marked[0][1]) if len(drawn) == 1 else {}


def load_settings(job: Job) -> Settings:
    """Return the job's settings, with the files among them read."""
    limit = job.reading.max_megapixels
    arrays = {
        key: read_array(value, max_megapixels=limit, onto=read_scan_header(job.source))
        for key, value in job.options.items()
        if isinstance(value, Path)
    }
    return Settings.from_keywords(**{**job.options, **arrays})


def _refuse_sharing(job: Job, what: str, n_pages: int) -> None:
    """Refuse one page's hints for several, on which things may have moved, unless that is meant."""
    if n_pages > 1 and not job.hints.same_hints:
        raise InputError(
            f"it has {n_pages} pages: say with --page which one {what} belong to, "
            "or give --same-hints to use them on all"
        )


def _with_spacing(raster: Raster, spacing: tuple[float, float, float]) -> Raster:
    """Set a volume's voxel size. The file's unit still holds if its pixels keep their width."""
    if len(raster.shape) == 2:
        raise InputError("--spacing is for a volume, and this is a flat picture")
    known = raster.pixel_size
    unit = known.unit if known and math.isclose(known.x, spacing[0], rel_tol=0.01) else ""
    return replace(raster, pixel_size=PixelSize(*spacing, unit))


def _scribbles(
    job: Job, caption: Caption | None, rasters: list[Raster], chosen: range
) -> dict[int, Array]:
    """Read the marks of each chosen page that has any."""
    from hncseg.io.scribbles import read_scribbles

    path = job.hints.scribbles
    assert path is not None
    sheets = read_sheets(path, rasters[0], max_megapixels=job.reading.max_megapixels)
    if len(sheets) == 1:
        _refuse_sharing(job, "the scribbles", len(chosen))
    try:
        if len(sheets) not in (1, len(rasters)):
            raise InputError(f"the scribbles have {len(sheets)} pages, the image {len(rasters)}")
        colours = job.hints.fg_color, job.hints.bg_color
        read = partial(
            read_scribbles, as_classes=bool(job.options.get("examples")), has_caption=bool(caption)
        )
        marks = {k: read(sheets[k % len(sheets)], rasters[k], *colours) for k in chosen}
        marks = {k: labels for k, labels in marks.items() if np.any(labels)}
        if not marks and not (caption and caption.version > 1):
            raise InputError("the scribbles are blank")
    except OptionError:
        raise
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return marks
