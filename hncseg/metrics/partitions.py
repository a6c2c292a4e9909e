"""How well labels match the true ones: as regions that tile a picture, or as separate objects."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

import numpy as np

from hncseg.arrays import Array, Floats, Integers, Mask

MATCHING_IOU = 0.5


@dataclass(frozen=True, eq=False)
class Overlaps:
    """Entry k says that label ``found[k]`` and label ``true[k]`` share ``shared[k]`` pixels.

    Labels are renumbered from 0 in order; the areas have an entry for each.
    """

    found: Integers
    true: Integers
    shared: Floats
    found_areas: Array
    true_areas: Array

    @classmethod
    def of(cls, found: Array, truth: Array) -> Self:
        """Count the pixels of each pair of labels that meet."""
        found, truth = found.ravel(), truth.ravel()
        starts = np.flatnonzero(_begins_run(found) | _begins_run(truth))
        ours, theirs = _ranks(found[starts]), _ranks(truth[starts])
        n_true = int(theirs.max(initial=0)) + 1
        pairs, pair = np.unique(ours * n_true + theirs, return_inverse=True)
        rows, columns = np.divmod(pairs, n_true)
        shared = np.bincount(pair, np.diff(starts, append=found.size)).astype(float)
        return cls(rows, columns, shared, np.bincount(rows, shared), np.bincount(columns, shared))

    @property
    def ious(self) -> Floats:
        """The intersection over union of each pair."""
        both = self.found_areas[self.found] + self.true_areas[self.true]
        return self.shared / (both - self.shared)


def region_scores(found: Array, truths: Sequence[Array]) -> dict[str, float]:
    """Return covering, the probabilistic Rand index, and the variation of information in bits.

    Each is a mean over the truths, of which there may be one a person. 0 is a label like any other.

    Examples
    --------
    >>> region_scores(np.array([1, 1, 1, 1]), [np.array([1, 1, 2, 2])])
    {'covering': 0.5, 'pri': 0.3333333333333333, 'vi': 1.0}
    """
    tables = [Overlaps.of(found, truth) for truth in truths]
    scores = {"covering": _covering, "pri": _rand_index, "vi": _variation_of_information}
    return {name: fmean(map(score, tables)) for name, score in scores.items()}


def instance_scores(found: Array, truth: Array) -> dict[str, float]:
    """Return the F1, precision and recall of objects matched one to one at an IoU of 0.5 or more.

    0 is background. A share of nothing counts as 1.
    """
    table = Overlaps.of(found, truth)
    # Where there is background, it is the first label.
    first_found, first_true = int(not found.all()), int(not truth.all())
    close = (table.found >= first_found) & (table.true >= first_true) & (table.ious >= MATCHING_IOU)
    # An object has two partners only if they are its exact halves, and then they have no others.
    matches = int(close.sum()) - sum(
        int(close.sum()) - len(np.unique(side[close])) for side in (table.found, table.true)
    )
    n_found, n_true = len(table.found_areas) - first_found, len(table.true_areas) - first_true
    return {
        "f1": 2 * matches / (n_found + n_true) if n_found + n_true else 1.0,
        "precision": matches / n_found if n_found else 1.0,
        "recall": matches / n_true if n_true else 1.0,
    }


def distinct_labels(labels: Array) -> Array:
    """Return what `numpy.unique` does, many times sooner for a picture of regions."""
    flat = labels.ravel()
    return np.unique(flat[_begins_run(flat)])


def _begins_run(labels: Array) -> Mask:
    """Mark the labels that differ from the one before: they are few, and only they need sorting."""
    begins = np.ones(len(labels), bool)
    np.not_equal(labels[1:], labels[:-1], out=begins[1:])
    return begins


def _ranks(labels: Array) -> Integers:
    """Number the labels from 0: label 0 first, if it occurs, and then the rest in order."""
    values, which = np.unique(labels, return_inverse=True)
    return np.argsort(np.argsort(values != 0, kind="stable"))[which]


def _covering(table: Overlaps) -> float:
    """The mean, over pixels, of the best IoU that a found region has with their true region."""
    best = np.zeros(len(table.true_areas))
    np.maximum.at(best, table.true, table.ious)
    return float(np.average(best, weights=table.true_areas))


def _rand_index(table: Overlaps) -> float:
    """The share of pixel pairs that both put together, or both apart."""
    ours, theirs, both, every = (
        float(sizes @ (sizes - 1))
        for sizes in (table.found_areas, table.true_areas, table.shared, table.shared.sum()[None])
    )
    return (every - ours - theirs + 2 * both) / every if every else 1.0


def _variation_of_information(table: Overlaps) -> float:
    """H(found | truth) + H(truth | found)."""
    product = table.found_areas[table.found] * table.true_areas[table.true]
    return float(np.average(np.log2(product / table.shared**2), weights=table.shared))
