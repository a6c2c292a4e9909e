"""What the page is told of the folder, of a picture that it opens, and of that picture's state."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from hncseg.errors import InputError
from hncseg.image.hints import MOST_LABELS
from hncseg.image.modes.odds_chain import BETA_RANGE
from hncseg.io.caption import MAX_NAME
from hncseg.io.raster import Raster
from hncseg.options import MAX_CLASSES, STAINS
from hncseg.pipeline.provenance import digest, state_of
from hncseg.web.disk import Disk, check_writable, confidence_of, kinds_of, result_path, revision_of
from hncseg.web.drafts import name_of
from hncseg.web.earlier import COLOURS, blank_sketch, read_earlier
from hncseg.web.gallery import Address, Gallery
from hncseg.web.sketch import Sketch


def about_folder(gallery: Gallery) -> dict[str, Any]:
    """List the pictures, without the folders that all of them have."""
    names = [image.name for image in gallery.plan.images]
    shared = os.path.commonprefix(names).rfind(os.sep) + 1  # noqa: RUF071 (cut at a separator)
    return {
        "names": [name[shared:].replace(os.sep, "/") for name in names],
        "mode": gallery.mode,
        "hasModel": bool(gallery.template.options.get("model")),
        "review": gallery.review,
        "betaRange": BETA_RANGE,
        "colours": COLOURS,
        "highestLabel": MAX_CLASSES if gallery.teacher else MOST_LABELS,
        "longestName": MAX_NAME,
    }


def about_picture(gallery: Gallery, number: int, page: int | None) -> dict[str, Any]:
    """Open a picture, and give its work and what the user should know before drawing.

    A stack opens at `page`, or else at the first that has work.
    """
    stamp, count = gallery.stamp(number), len(gallery.pages(number))
    source, drafts = gallery.plan.images[number].path, gallery.drafts.listing()
    worked = {*gallery.homes().pages(number), *(page for page, _ in drafts.of(source))}
    pages = [each for each in range(count) if each in worked]
    page = min(pages, default=0) if page is None else min(max(page, 0), count - 1)
    address = Address(number, page if count > 1 else None)
    document = gallery.open(address)
    job, warning, earlier = document.job, None, None
    lessons = gallery.teacher.lessons(job) if gallery.teacher else None
    blank = blank_sketch(job, lessons)
    try:
        earlier = read_earlier(document, blank.caption, lessons)
    except InputError as error:
        warning = f"the scribbles in {job.outputs.scribbles.name} cannot be used: {error}"
    try:
        check_writable(job, kinds_of(blank.caption, job))
    except InputError as error:
        warning = str(error)
    listed = dict.fromkeys((gallery.categories or {}).values())
    return {
        "page": address.page,
        "pages": count,
        "pagesWithWork": pages,
        "width": document.raster.shape[1],
        "height": document.raster.shape[0],
        "picture": document.fingerprint,
        "key": digest(os.fsencode(f"{job.outputs.scribbles} {job.reading.page} {gallery.mode}")),
        "views": _views(document.raster),
        "blank": blank.to_json(),
        "earlier": earlier
        and {
            "sketch": earlier.sketch.to_json(),
            "revision": earlier.revision,
            "otherPicture": earlier.is_of_other_pixels,
        },
        "drafts": [d for d in drafts.read(source, job.reading.page) if _is_sound(d, gallery)],
        "names": [] if lessons else [*(listed | gallery.names.colours()).items()],
        "taught": lessons.classes if lessons else [],
        "status": status_of(gallery, address) | {"stamp": stamp},
        "warning": warning,
    }


def status_of(gallery: Gallery, address: Address) -> dict[str, Any]:
    """Look at the disk, without reading the picture."""
    job, number = gallery.job(address), address.number
    drafts, result = gallery.drafts.listing().of(Path(job.name)), result_path(job)
    return {
        "stamp": gallery.stamp(number),
        "revision": revision_of(job),
        "saved": Disk(gallery.template.outputs).is_saved(job),
        "result": result and str(state_of(result)),
        "drafts": [name_of(path) for _, path in drafts],
        "confidence": confidence_of(job),
    }


def _views(raster: Raster) -> list[dict[str, Any]]:
    """Return what objects can be found in, other than the whole picture."""
    names, is_rgb = raster.channel_names, raster.pixels.shape[-1] == 3 and not raster.stated_names
    titles = ("Red", "Green", "Blue") if is_rgb and len(names) == 3 else names
    views: list[dict[str, Any]] = [
        {"title": f"Channel {title}" if title == str(k) else title, "channels": [str(k)]}
        for k, title in enumerate(titles if len(names) > 1 else (), 1)
    ]
    return views + [{"title": f"Stain: {stain}", "stain": stain} for stain in STAINS if is_rgb]


def _is_sound(draft: dict[str, Any], gallery: Gallery) -> bool:
    with suppress(InputError):
        return bool(Sketch.from_json(draft.get("sketch"), bool(gallery.teacher)))
    return False
