"""Correcting instances by marks, which say what to do with whole objects."""

from copy import replace

import numpy as np
from scipy import ndimage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from hncseg.arrays import Integers, Mask
from hncseg.image.grid.groups import renumbered
from hncseg.image.grid.neighborhood import grown
from hncseg.image.hints import Marks
from hncseg.image.result import Segmentation


def corrected(result: Segmentation, marks: Marks, valid: Mask | None) -> Segmentation:
    """Apply the background marks, and then the object marks. What they touch counts as sure.

    A background mark parts an object that it crosses, and removes any other that it touches. An
    object mark is one object together with all those that it touches.
    """
    if not marks.are_given:
        return result
    assert result.labels is not None
    labels: Integers = result.labels.astype(np.int32)
    if marks.outside is not None:
        _part(labels, marks.outside)
    if marks.inside is not None:
        labels = _joined(labels, marks.inside if valid is None else marks.inside & valid)
    labels = renumbered(labels)
    sure = np.ones(labels.max() + 1)
    found = (labels > 0) & (result.labels > 0)
    sure[labels[found]] = np.take(result.confidences, result.labels[found] - 1)
    sure[labels[grown(marks.labels > 0)]] = 1
    return replace(result, mask=labels > 0, labels=labels, confidences=tuple(sure[1:].tolist()))


def _part(labels: Integers, outside: Mask) -> None:
    windows, highest = ndimage.find_objects(labels), int(labels.max())
    for label in set(labels[outside].tolist()) - {0}:
        window = windows[label - 1]
        own = labels[window] == label
        pieces, count = ndimage.label(own & ~outside[window])
        is_crossed = count > ndimage.label(own)[1]
        labels[window][own] = np.where(is_crossed & (pieces > 0), pieces + highest, 0)[own]
        highest += count


def _joined(labels: Integers, inside: Mask) -> Integers:
    strokes, count = ndimage.label(inside, np.ones((3,) * inside.ndim))
    own, under = strokes[inside] + labels.max(), labels[inside]
    size, links = labels.max() + count + 1, (own[under > 0], under[under > 0])
    groups = connected_components(coo_array((np.ones(len(links[0])), links), (size, size)))[1]
    labels[inside] = own
    return groups[labels]
