"""Every number of regions from one solve."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hncseg.arrays import Integers
from hncseg.cuts.hierarchy import Hierarchy
from hncseg.image.axes import as_picture
from hncseg.image.hints import Hints
from hncseg.image.modes.regions import RegionsMode
from hncseg.image.scene import Scene
from hncseg.image.segment import finish, pose, start
from hncseg.options import MAX_AUTO_REGIONS, Settings


@dataclass(frozen=True, eq=False)
class RegionHierarchy:
    """Nested partitions of a picture. Region k + 1 is split off one of the first k."""

    hierarchy: Hierarchy
    finest: Integers

    @property
    def n_regions(self) -> int:
        """The most regions that can be read. `finest` has the labels of them all."""
        return self.hierarchy.n_parts

    def labels(self, n_regions: int) -> Integers:
        """Return each pixel's region, from 1; a frame, and transparent and NaN pixels, get 0."""
        return np.append(0, self.hierarchy.ancestors(n_regions) + 1).astype(np.int32)[self.finest]


def region_hierarchy(
    image: ArrayLike,
    max_regions: int = MAX_AUTO_REGIONS,
    *,
    spacing: Sequence[float] | None = None,
    **options: Any,
) -> RegionHierarchy:
    """Split an image into `max_regions` regions, from which any smaller number can be read.

    The image and the options are those of `segment`.

    Examples
    --------
    >>> hierarchy = region_hierarchy(np.tile(np.repeat([0, 200, 255], 20), (40, 1)))
    >>> [hierarchy.labels(k)[0, ::20].tolist() for k in (2, 3)]
    [[1, 2, 2], [1, 2, 3]]
    """
    settings = Settings.from_keywords(regions=max_regions, **options)
    scene = Scene.of(as_picture(image, spacing), settings.graph)
    mode = start(RegionsMode, scene, Hints(), settings.goal)
    task = pose(mode)
    hierarchy = task.features.split(mode.goal.method, max_regions)
    finest = finish(mode, task.grid, task.features.choice(hierarchy)).labels
    assert finest is not None
    return RegionHierarchy(hierarchy, finest)
