"""The boxes of many pictures with their classes, from a table's rows or from a COCO file."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from hncseg.errors import InputError

UNNAMED = "object"

type Box = tuple[int, ...]


@dataclass(frozen=True)
class Boxed:
    """One picture's boxes, and for each the members that its COCO annotation is to have.

    `image` has the id, width and height that a COCO file gives the picture.
    """

    boxes: tuple[Box, ...]
    members: tuple[Mapping[str, int], ...]
    image: Mapping[str, int] | None = None

    def __hash__(self) -> int:
        return hash(self.boxes)

    def __str__(self) -> str:
        return f"the image {self.image['id']}" if self.image else "rows"


class BoxList(NamedTuple):
    """Each picture's name with its boxes, and the name of each category by its id."""

    pictures: list[tuple[str, Boxed]]
    categories: dict[int, str]

    @classmethod
    def of_rows(cls, rows: Sequence[tuple[str, Box, str]]) -> Self:
        """Gather each picture's rows."""
        kinds = [" ".join(kind.split()) or UNNAMED for *_, kind in rows]
        categories, by_name = numbered(kinds), defaultdict(list)
        ids = {kind: number for number, kind in categories.items()}
        for (name, box, _), kind in zip(rows, kinds, strict=True):
            by_name[name].append((box, {"category_id": ids[kind]}))
        pictures = [
            (name, Boxed(tuple(box for box, _ in own), tuple(members for _, members in own)))
            for name, own in by_name.items()
        ]
        return cls(pictures, categories)


def numbered(names: Iterable[str]) -> dict[int, str]:
    """Number classes from 1 in order of name, so that their order in a file changes nothing."""
    kinds = {name or UNNAMED for name in names}
    return dict(enumerate(sorted(kinds, key=lambda kind: (len(kind) * kind.isdecimal(), kind)), 1))


def boxes_in_coco(text: str) -> BoxList:
    """Read a detection file. A picture that it lists without annotations has no boxes."""
    try:
        stored = json.loads(text)
        images, annotations, categories = (
            stored[key] for key in ("images", "annotations", "categories")
        )
        names = {_whole(each["id"]): " ".join(str(each["name"]).split()) for each in categories}
        found: dict[int, list[Any]] = {_whole(image["id"]): [] for image in images}
        for each in annotations:
            for key, known in ("image_id", found), ("category_id", names):
                if _whole(each[key]) not in known:
                    raise InputError(
                        f"an annotation has the {key} {each[key]}, which is not listed"
                    )
            found[_whole(each["image_id"])].append(each)
        pictures = [(str(image["file_name"]), _boxed(image, found)) for image in images]
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: it is not JSON: {error.msg}") from None
    except KeyError as error:
        raise InputError(f"it is not a COCO detection file: {error} is missing") from None
    except InputError:
        raise
    except TypeError, ValueError, OverflowError, RecursionError:
        raise InputError(
            "it is not a COCO detection file, which has images, categories and annotations, "
            "with whole numbers as ids and four numbers as each bbox"
        ) from None
    return BoxList(pictures, dict(sorted(names.items())))


def _boxed(image: dict[str, Any], found: Mapping[int, list[Any]]) -> Boxed:
    own = found[_whole(image["id"])]
    return Boxed(
        tuple(_corners(*map(float, each["bbox"])) for each in own),
        tuple(_members(each, "id", "category_id", "iscrowd") for each in own),
        _members(image, "id", "width", "height"),
    )


def _corners(x: float, y: float, width: float, height: float) -> Box:
    """Round to pixels. Real files have boxes that are less than a pixel wide."""
    if min(width, height) < 0:
        raise InputError(f"the bbox {[x, y, width, height]} has a negative size")
    x0, y0, x1, y1 = (math.floor(at + 0.5) for at in (x, y, x + width, y + height))
    return x0, y0, max(x1, x0 + 1), max(y1, y0 + 1)


def _members(entry: dict[str, Any], *keys: str) -> dict[str, int]:
    return {key: _whole(entry[key]) for key in keys if entry.get(key) is not None}


def _whole(number: Any) -> int:
    if int(number) != float(number) and isinstance(number, float):
        raise ValueError(number)
    return int(number)
