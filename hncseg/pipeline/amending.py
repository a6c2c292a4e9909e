"""Putting one picture's new part into the file of a whole run, and leaving the rest as it is."""

import csv
import io
import json
from collections.abc import Callable, Mapping
from copy import replace
from pathlib import Path, PurePath
from typing import Any

from hncseg.errors import InputError
from hncseg.io.regions import encode_coco
from hncseg.io.spreadsheet import as_text, encode_rows
from hncseg.pipeline.job import Outputs
from hncseg.pipeline.provenance import ALL, Provenance, place_of
from hncseg.pipeline.records import locked, record_of
from hncseg.pipeline.writing import Result, write_results

type Entry = dict[str, Any]


class ForeignFileError(InputError):
    """A run's file was changed or made by someone else, and so is left alone."""


def amend(
    top: Outputs, name: str, kind: str, picture: Path, change: Callable[[bytes], bytes]
) -> None:
    """Apply a change to a file's content, which is empty if it is new, for one input's sake."""
    path, top = top.path(name), replace(top, overwrite=False)
    top.home.mkdir(parents=True, exist_ok=True)
    with locked(top.home, name):  # or another editor's change meanwhile would be lost
        record = record_of(path)
        if record is None and path.exists(follow_symlinks=False):
            raise ForeignFileError(f"{top.typed(name)} is not as hncseg wrote it, and is left so.")
        content = change(path.read_bytes() if record else b"")
        places = {*(record.made.places if record else ()), place_of(picture, top.home)} - {ALL}
        made = Provenance([ALL, *sorted(places)], record.digest if record else "")
        write_results(top, [Result(name, kind, content)], made)


def top_of(outputs: Outputs) -> Outputs:
    """Return the outputs of the run that these are a part of."""
    folder = outputs.folder.joinpath("-").parents[len(outputs.place.parts)]
    return replace(outputs, folder=folder, place=PurePath())


def with_image(dataset: bytes, image: Entry, categories: Mapping[int, str]) -> bytes:
    """Return a COCO file in which a picture has this entry. Ids and other entries stay."""
    stored = json.loads(dataset) if dataset else {"images": [], "annotations": [], "categories": []}
    images = {each["id"]: each | {"annotations": []} for each in stored["images"]}
    for annotation in stored["annotations"]:
        images[annotation["image_id"]]["annotations"].append(annotation)
    names = {each["id"]: each["name"] for each in stored["categories"]}

    def key(entry: Entry) -> tuple[str, int | None]:
        return entry["file_name"], entry.get("slice")

    number = next((k for k in images if key(images[k]) == key(image)), max(images, default=0) + 1)
    given_up = {each["category_id"] for each in images.get(number, {}).get("annotations", ())}
    for annotation in image["annotations"]:
        name = categories[annotation["category_id"]]
        known = next((k for k in names if names[k] == name), max(names, default=0) + 1)
        annotation["category_id"], names[known] = known, name
    images[number] = image | {"id": number}
    # A name that was only a slip goes with its last object.
    given_up -= {note["category_id"] for each in images.values() for note in each["annotations"]}
    return encode_coco([*images.values()], {k: names[k] for k in names if k not in given_up})


def with_rows(table: bytes, image: str, rows: list[Entry]) -> bytes:
    """Return a table in which a picture has these rows, where its old ones were."""
    old, new = (
        list(csv.DictReader(io.StringIO(each.decode(), newline="")))
        for each in (table, encode_rows([row | {"image": image} for row in rows], ()))
    )
    own = str(as_text(image)).encode(errors="backslashreplace").decode()
    at = next((k for k, row in enumerate(old) if row["image"] == own), len(old))
    joined = [*old[:at], *new, *(row for row in old[at:] if row["image"] != own)]
    header = list({title: None for row in (*old, *new) for title in row})
    text = io.StringIO()  # the cells are safe as they are, and negative numbers must stay numbers
    writer = csv.DictWriter(text, header)
    writer.writeheader()
    writer.writerows(joined)
    return text.getvalue().encode()
