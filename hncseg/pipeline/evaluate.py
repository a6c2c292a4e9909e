"""The work of `hncseg evaluate`: pair results with their truth, and score each pair."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hncseg.arrays import Array, Mask
from hncseg.errors import InputError, OptionError
from hncseg.image.hints import size_text
from hncseg.io.images import read_labels
from hncseg.metrics.objects import object_scores
from hncseg.metrics.partitions import distinct_labels, instance_scores, region_scores

SUFFIXES = {
    ".png",
    ".tif",
    ".tiff",
    ".bmp",
    ".gif",
    ".jpg",
    ".jpeg",
    ".pgm",
    ".webp",
    ".npy",
    ".mat",
}
# What follows the picture's stem in the name of a result or of its truth.
ENDINGS = ("_mask", "_labels", "_truth", "_gt")
TRIMAP = (0, 128, 255)
# A mask with more grey levels than this has soft edges or JPEG noise, not labels.
MOST_CLASSES = 16
# In such a mask, white is at least this many times as common as the usual grey.
WHITE_EXCESS = 4


class Pair(NamedTuple):
    """A truth, and the results that bear its name: one, if all is well."""

    name: str
    found: list[Path]
    truth: Path


class Scored(NamedTuple):
    """The scores of a pair, and what the user should know about them."""

    scores: dict[str, float]
    notes: list[str]


def pair_files(found: Path, truth: Path) -> list[Pair]:
    """Pair two files; or, in folders, each truth with the result of the same relative name."""
    if not found.is_dir() and not truth.is_dir():
        return [Pair(truth.stem, [found], truth)]
    results, truths = _by_name(found), _by_name(truth)
    if not found.is_dir():
        truths = {name: paths for name, paths in truths.items() if name in results}
    if not truths.keys() & results.keys():
        raise OptionError(f"no mask in {found} has the name of one in {truth}")
    return [
        Pair(name, results.get(name, []), path) for name, paths in truths.items() for path in paths
    ]


def score_pair(pair: Pair, ignore: int | None = None, kind: str | None = None) -> Scored:
    """Score the pair's result, leaving out the pixels whose truth is `ignore`.

    `kind` is mask, regions or instances; by default the files say which.
    """
    if len(pair.found) != 1:
        names = " and ".join(map(str, pair.found))
        raise InputError(f"{pair.truth}: {f'{names} both match' if names else 'it has no result'}")
    found, truths = read_labels(pair.found[0]), _read_truths(pair.truth)
    for truth in truths:
        if found.shape != truth.shape:
            raise InputError(
                f"{pair.found[0]} is {size_text(found.shape)}, "
                f"but {pair.truth} is {size_text(truth.shape)}"
            )
    kinds = [kind] if kind else _likely_kinds(pair, found, truths[0])
    if kinds == ["mask"]:
        return _score_mask(found, truths[0], ignore)
    if ignore is not None:
        scored = np.all([truth != ignore for truth in truths], axis=0)
        if not scored.any():
            raise InputError(f"{pair.truth}: every pixel is ignored")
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


def _likely_kinds(pair: Pair, found: Array, truth: Array) -> list[str]:
    """Labels with a 0 may be objects on a background or regions counted from 0: score both."""
    if pair.truth.suffix.lower() == ".mat":
        return ["regions"]
    several = np.count_nonzero(distinct_labels(found)) > 1 and not _is_soft(found)
    values = distinct_labels(truth)
    true_mask = _is_soft(truth) or (values[-1] == 255 and np.isin(values, TRIMAP).all())
    if true_mask or not (several or pair.found[0].stem.endswith("_labels")):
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


def _by_name(root: Path) -> dict[str, list[Path]]:
    """Group label files by their relative name without its ending, which wins over a bare name."""
    with_ending: dict[str, list[Path]] = defaultdict(list)
    bare: dict[str, list[Path]] = defaultdict(list)
    for path in sorted(root.rglob("*")) if root.is_dir() else [root]:
        if path.suffix.lower() in SUFFIXES and not path.name.startswith("."):
            name = path.relative_to(root if root.is_dir() else root.parent).with_suffix("")
            stem, _, ending = name.as_posix().rpartition("_")
            if f"_{ending}" in ENDINGS:
                with_ending[stem].append(path)
            else:
                bare[name.as_posix()].append(path)
    return dict(sorted((bare | with_ending).items()))
