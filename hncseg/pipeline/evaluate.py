"""The work of `hncseg evaluate`: score a result against its truth."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from hncseg.arrays import Array, Mask
from hncseg.errors import InputError
from hncseg.image.hints import size_text
from hncseg.io.images import read_labels
from hncseg.metrics.objects import object_scores
from hncseg.metrics.partitions import distinct_labels, instance_scores, region_scores

TRIMAP = (0, 128, 255)
# A mask with more grey levels than this has soft edges or JPEG noise, not labels.
MOST_CLASSES = 16
# In such a mask, white is at least this many times as common as the usual grey.
WHITE_EXCESS = 4


class Scored(NamedTuple):
    """The scores of a result, and what the user should know about them."""

    scores: dict[str, float]
    notes: list[str]


def score_file(
    found_file: Path, truth_file: Path, ignore: int | None = None, kind: str | None = None
) -> Scored:
    """Score a result, leaving out the pixels whose truth is `ignore`.

    `kind` is mask, regions or instances; by default the files say which.
    """
    found, truths = read_labels(found_file), _read_truths(truth_file)
    for truth in truths:
        if found.shape != truth.shape:
            raise InputError(
                f"{found_file} is {size_text(found.shape)}, "
                f"but {truth_file} is {size_text(truth.shape)}"
            )
    kinds = [kind] if kind else _likely_kinds(found_file, truth_file, found, truths[0])
    if kinds == ["mask"]:
        return _score_mask(found, truths[0], ignore)
    if ignore is not None:
        scored = np.all([truth != ignore for truth in truths], axis=0)
        if not scored.any():
            raise InputError(f"{truth_file}: every pixel is ignored")
        found, truths = found[scored], [truth[scored] for truth in truths]
    scores = instance_scores(found, truths[0]) if "instances" in kinds else {}
    return Scored(scores | (region_scores(found, truths) if "regions" in kinds else {}), [])


def true_object(truth: Array, ignore: int | None = None) -> tuple[Mask, Mask]:
    """Return a truth's object and the pixels that are not scored: by default a trimap's grey."""
    if ignore is None and np.array_equal(distinct_labels(truth), TRIMAP):
        ignore = TRIMAP[1]
    ignored = np.zeros(truth.shape, bool) if ignore is None else truth == ignore
    return as_mask(truth * ~ignored), ignored


def as_mask(labels: Array) -> Mask:
    """Return all that is not 0 or, of a soft or lossy mask, what is nearer white than black."""
    return labels > labels.max() / 2 if _is_soft(labels) else labels != 0


def _read_truths(path: Path) -> list[Array]:
    if path.suffix.lower() != ".mat":
        return [read_labels(path)]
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


def _score_mask(found: Array, truth: Array, ignore: int | None) -> Scored:
    true, ignored = true_object(truth, ignore)
    trimap = ignore is None and ignored.any()
    notes = ["Truth of 0, 128 and 255 is read as a trimap: 128 is ignored."] if trimap else []
    return Scored(object_scores(as_mask(found), true, ignored), notes)


def _is_soft(labels: Array) -> bool:
    """Whether values are shades of a mask. Of 255 objects' labels, 255 is no commoner than most."""
    if labels.max() != 255:
        return bool(labels.dtype.kind == "f" and labels.max() <= 1)
    if len(distinct_labels(labels)) <= MOST_CLASSES:
        return False
    counts = np.unique(labels, return_counts=True)[1]
    return bool(counts[-1] > WHITE_EXCESS * np.median(counts))
