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

SUFFIXES = {".png", ".tif", ".tiff", ".bmp", ".gif", ".jpg", ".jpeg", ".pgm", ".webp", ".npy"}
# What follows the picture's stem in the name of a result or of its truth.
ENDINGS = ("_mask", "_labels", "_truth", "_gt")
TRIMAP = (0, 128, 255)
# A mask with more grey levels than this has soft edges or JPEG noise, not labels.
MOST_CLASSES = 16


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


def score_pair(pair: Pair, ignore: int | None = None) -> Scored:
    """Score the pair's result, leaving out the pixels whose truth is `ignore`."""
    if len(pair.found) != 1:
        names = " and ".join(map(str, pair.found))
        raise InputError(f"{pair.truth}: {f'{names} both match' if names else 'it has no result'}")
    found, truth = read_labels(pair.found[0]), read_labels(pair.truth)
    if found.shape != truth.shape:
        raise InputError(
            f"{pair.found[0]} is {size_text(found.shape)}, "
            f"but {pair.truth} is {size_text(truth.shape)}"
        )
    notes = []
    if ignore is None and np.array_equal(np.unique(truth), TRIMAP):
        ignore = TRIMAP[1]
        notes.append("Truth of 0, 128 and 255 is read as a trimap: 128 is ignored.")
    ignored = np.zeros(truth.shape, bool) if ignore is None else truth == ignore
    return Scored(object_scores(as_mask(found), as_mask(truth * ~ignored), ignored), notes)


def as_mask(labels: Array) -> Mask:
    """Return all that is not 0 or, of a soft or lossy mask, what is nearer white than black."""
    soft = labels.dtype.kind == "f" and labels.max() <= 1
    lossy = labels.max() == 255 and len(np.unique(labels)) > MOST_CLASSES
    return labels > labels.max() / 2 if soft or lossy else labels != 0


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
