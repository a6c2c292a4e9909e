"""A picture's objects as a data set has them: with classes, for COCO, YOLO and the run's table."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hncseg.errors import InputError
from hncseg.image.result import Segmentation
from hncseg.io import regions
from hncseg.io.boxes import UNNAMED
from hncseg.io.raster import Raster
from hncseg.pipeline.job import Encoded, Job
from hncseg.pipeline.job_extras import SegmentExtras
from hncseg.pipeline.run_files import categories_of
from hncseg.pipeline.save import planes_of


@dataclass(frozen=True)
class Annotations:
    """The results for the pages of a job's file."""

    job: Job[SegmentExtras]
    pages: Sequence[tuple[Raster, Segmentation]]

    def encode(self, kind: str) -> Encoded:
        """Return a file of its own for ``coco`` and ``yolo``, or else the part of the run's."""
        if kind == "yolo":
            return Encoded(".txt", self._yolo_lines().encode())
        images = self._images(Path(self.job.name).name)
        if kind == "coco":
            return Encoded(".json", regions.encode_coco(images, self._categories))
        return Encoded(".json", json.dumps(images).encode())

    @property
    def _categories(self) -> Mapping[int, str]:
        return categories_of(self.job, self.job.extras.categories)

    def _members(self, result: Segmentation, label: int) -> Mapping[str, int]:
        """Return a label's category, and what else its box's annotation had."""
        if boxed := self.job.extras.boxed:
            return boxed.members[label - 1]
        options = self.job.options
        if options.get("examples") and not options.get("instances"):
            if label not in self._categories:
                raise InputError(f"its strokes have the class {label}, which no example has")
            return {"category_id": label}
        if not result.names:
            return {"category_id": next(iter(self._categories))}
        name = result.names[min(label, len(result.names)) - 1] or UNNAMED  # instances share one
        return {"category_id": next(k for k, each in self._categories.items() if each == name)}

    def _images(self, name: str) -> list[dict[str, Any]]:
        planes = planes_of([(raster, result.parts) for raster, result in self.pages])
        results = [result for raster, result in self.pages for _ in raster.planes()]
        images, boxed = regions.coco_images(planes, name), self.job.extras.boxed
        for image, result in zip(images, results, strict=True):
            image |= (boxed and boxed.image) or {}
            for annotation in image["annotations"]:
                label = annotation["label"]
                sure = result.confidences[label - 1] if result.confidences else result.confidence
                annotation |= {
                    **self._members(result, label),
                    "confidence": sure and round(sure, 3),
                }
        return images

    def _yolo_lines(self) -> str:
        (_, result), *others = self.pages
        if others or result.mask.ndim > 2:
            raise InputError("it has several pages, and yolo is for one: choose it with --page")
        ids = list(self._categories)
        return regions.yolo_lines(
            result.parts, lambda k: ids.index(self._members(result, k)["category_id"])
        )
