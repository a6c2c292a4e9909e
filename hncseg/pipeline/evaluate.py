"""The work of `hncseg evaluate`: score a result against its truth."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from hncseg.arrays import Array, Mask
from hncseg.errors import InputError
from hncseg.image.hints import size_text
from hncseg.io.images import read_labels, read_scan_header
from hncseg.metrics.objects import object_scores
from hncseg.metrics.partitions import distinct_labels, instance_scores, region_scores

TRIMAP = (0, 128, 255)
TRIMAP_NOTE = "Truth of 0, 128 and 255 is read as a trimap: 128 is ignored."
# A mask with more grey levels than this has soft edges or JPEG noise, not labels.
MOST_CLASSES = 16
# In such a mask, white is at least this many times as common as the usual grey.
WHITE_EXCESS = 4


class Scored(NamedTuple):
    """The scores of a result, and what the user should know about them."""

    scores: dict[str, float]
    notes: list[str]


def score_file(
    found_file: Path,
    truth_file: Path,
    ignore: int | None = None,
    kind: str | None = None,
    object_value: int | None = None,
) -> Scored:
    """Score a result, leaving out the pixels whose truth is `ignore`.

    `kind` is mask, regions or instances; by default the files say which. `object_value` is the
    value of a mask's object in the truth; by default, all but 0.
    """
    found, truths = read_labels(found_file), _read_truths(truth_file, found_file)
    for truth in truths:
        if found.shape != truth.shape:
            raise InputError(
                f"{found_file} is {size_text(found.shape)}, "
                f"but {truth_file} is {size_text(truth.shape)}"
            )
    kinds = [kind] if kind else _likely_kinds(found_file, truth_file, found, truths[0])
    if kinds == ["mask"]:
        true, ignored = true_object(truths[0], ignore, object_value, str(truth_file))
        _require_background(found, str(found_file), "score it --as regions")
        notes = [TRIMAP_NOTE] if ignore is None and ignored.any() else []
        return Scored(object_scores(as_mask(found), true, ignored), notes)
    if ignore is not None:
        scored = np.all([truth != ignore for truth in truths], axis=0)
        if not scored.any():
            raise InputError(f"{truth_file}: every pixel is ignored")
        found, truths = found[scored], [truth[scored] for truth in truths]
    scores = instance_scores(found, truths[0]) if "instances" in kinds else {}
    return Scored(scores | (region_scores(found, truths) if "regions" in kinds else {}), [])


def true_object(
    truth: Array,
    ignore: int | None = None,
    object_value: int | None = None,
    name: str = "the truth",
) -> tuple[Mask, Mask]:
    """Return a truth's object and the pixels that are not scored: by default a trimap's grey."""
    is_trimap = np.array_equal(distinct_labels(truth), TRIMAP) and object_value != TRIMAP[1]
    if ignore is None and is_trimap:
        ignore = TRIMAP[1]
    ignored = np.zeros(truth.shape, bool) if ignore is None else truth == ignore
    if object_value is not None:
        return truth == object_value, ignored
    _require_background(truth[~ignored], name, "name its object with hncseg evaluate --object")
    return as_mask(truth * ~ignored), ignored


def as_mask(labels: Array) -> Mask:
    """Return all that is not 0 or, of a soft or lossy mask, what is nearer white than black."""
    return labels > labels.max() / 2 if _is_soft(labels) else labels != 0


def _read_truths(path: Path, found: Path) -> list[Array]:
    if path.suffix.lower() != ".mat":
        return [read_labels(path, onto=read_scan_header(found))]
    from hncseg.io.berkeley import read_berkeley_truth

    return read_berkeley_truth(path)


def _likely_kinds(found_file: Path, truth_file: Path, found: Array, truth: Array) -> list[str]:
    """Labels with a 0 may be objects on a background or regions counted from 0: score both."""
    if truth_file.suffix.lower() == ".mat":
        return ["regions"]
    several = np.count_nonzero(distinct_labels(found)) > 1 and not _is_soft(found)
    values = distinct_labels(truth)
    true_mask = _is_soft(truth) or (values[-1] == 255 and np.isin(values, TRIMAP).all())
    if true_mask or not (several or found_file.stem.endswith("_labels")):
        return ["mask"]
    return ["regions"] if truth.all() else ["instances", "regions"]


def _require_background(labels: Array, name: str, advice: str) -> None:
    """Refuse labels without a 0 as a mask: of 1 and 2, tools differ on which is the object."""
    if not labels.size or not labels.all() or _is_soft(labels):
        return
    *others, last = (f"{value:g}" for value in distinct_labels(labels))
    if others:
        values = f"{', '.join(others)} and" if len(others) < MOST_CLASSES else f"{others[0]} to"
        raise InputError(
            f"{name} has the values {values} {last} but no 0, so its background is unknown; "
            f"save the background as 0, or {advice}"
        )


def _is_soft(labels: Array) -> bool:
    """Whether values are shades of a mask. Of 255 objects' labels, 255 is no commoner than most."""
    if labels.max() != 255:
        return bool(labels.dtype.kind == "f" and labels.max() <= 1)
    if len(distinct_labels(labels)) <= MOST_CLASSES:
        return False
    counts = np.unique(labels, return_counts=True)[1]
    return bool(counts[-1] > WHITE_EXCESS * np.median(counts))
