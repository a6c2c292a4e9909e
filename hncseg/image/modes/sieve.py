"""Leaving out instances by their size, or because the picture's edge cuts them off."""

import math
from copy import replace

import numpy as np

from hncseg.image.grid.groups import kept_only
from hncseg.image.grid.neighborhood import grown
from hncseg.image.result import Segmentation
from hncseg.image.scene import Scene
from hncseg.options import InstanceOptions


def sieved(result: Segmentation, scene: Scene, options: InstanceOptions) -> Segmentation:
    """Number the objects that stay from 1. A frame and invalid pixels are an edge too."""
    labels = result.labels
    assert labels is not None
    areas = np.bincount(labels[result.mask], minlength=len(result.confidences) + 1)
    reasons = {
        "too small": areas < (options.min_area or 0),
        "too large": areas > (options.max_area or math.inf),
        "at the edge": np.zeros(len(areas), bool),
    }
    if options.drop_edge:
        inner, valid = labels[scene.area], scene.picture.valid
        for axis in range(inner.ndim):
            reasons["at the edge"][inner.take([0, -1], axis)] = True
        if valid is not None:
            reasons["at the edge"][inner[grown(~valid)]] = True
    kept, counts = areas > 0, []
    for why, left_out in reasons.items():
        if count := np.count_nonzero(kept & left_out):
            counts.append(f"{count} {why}")
        kept &= ~left_out
    if kept[1:].all():
        return result
    labels = kept_only(labels, kept)
    return replace(
        result,
        mask=labels > 0,
        labels=labels,
        confidences=tuple(np.compress(kept[1:], result.confidences).tolist())
        if result.confidences
        else (),
        notes=result.notes + (f"Left out: {', '.join(counts)}.",) * bool(counts),
    )
