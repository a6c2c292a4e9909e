"""The files that stand for a whole run, put together from each input's part.

The parts are results like any other, so a resumed run, a pool and a cluster give the same bytes.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hncseg.errors import HncsegError
from hncseg.io.boxes import UNNAMED
from hncseg.io.spreadsheet import encode_csv, encode_rows
from hncseg.pipeline.job import RUN_FILES, Job, Report
from hncseg.pipeline.provenance import Provenance
from hncseg.pipeline.writing import Result, write_results

NAMES = {
    "measurements": (RUN_FILES["measurements"], "counts.csv"),
    "dataset": (RUN_FILES["dataset"],),
    "yolo": ("classes.txt", "data.yaml"),
}


def categories_of(job: Job, listed: Mapping[int, str] | None) -> Mapping[int, str]:
    """Return the names by id: the examples' classes, those `listed` with the hints, or one."""
    if examples := job.options.get("examples"):
        classes = sorted({*examples.classes, *examples.names})
        if job.options.get("instances"):
            classes = [job.options.get("of_class") or examples.classes[0]]
        return {k: examples.names.get(k) or f"class {k}" for k in classes}
    return listed or {1: UNNAMED}


@dataclass(frozen=True)
class Run:
    """A finished run. `names` has each input's path within the folders that were given."""

    template: Job
    reports: Sequence[Report]
    names: Mapping[str, str]
    categories: Mapping[int, str] | None


def write_run_files(run: Run) -> list[str]:
    """Write the files of the kinds that were asked for, and return what to tell the user."""
    outputs, reports = run.template.outputs, [r for r in run.reports if r.made or r.error]
    results = [
        Result(name, kind, content)
        for kind in outputs.kinds
        if kind in NAMES
        for name, content in zip(NAMES[kind], _contents(kind, run, reports), strict=True)
    ]
    members = [report.made for report in reports if report.made]
    if not members:  # a mistyped option must not empty yesterday's table
        return []
    # A mistyped name is no input that a later run would have to bring.
    inputs = [Path(r.name).absolute() for r in reports if r.made or Path(r.name).exists()]
    write_results(outputs, results, Provenance.of_run(inputs, outputs.home, members))
    lines = [f"For the whole run: {', '.join(str(outputs.folder / each.name) for each in results)}"]
    if count := sum(report.scores.get("empty_boxes", 0) for report in reports):
        first = next(report.name for report in reports if report.scores.get("empty_boxes"))
        lines.append(f"Boxes that gave no object: {count}, the first in {first}.")
    return lines


def _contents(kind: str, run: Run, reports: Sequence[Report]) -> Iterator[bytes]:
    categories = categories_of(run.template, run.categories)
    if kind == "yolo":
        yield "".join(f"{name}\n" for name in categories.values()).encode(errors="backslashreplace")
        # JSON's strings are YAML's too, and keep a name from being read as anything else.
        names = (
            f"  {k}: {json.dumps(name, ensure_ascii=False)}\n"
            for k, name in enumerate(categories.values())
        )
        yield "".join(["train: images\nval: images\nnames:\n", *names]).encode(
            errors="backslashreplace"
        )
        return
    parts = [_part(report, kind) for report in reports]
    paths = [run.names.get(report.name, report.name) for report in reports]
    key = "file_name" if kind == "dataset" else "image"
    entries = [
        entry | {key: path} for path, part in zip(paths, parts, strict=True) for entry in part
    ]
    if kind == "dataset":
        from hncseg.io.regions import encode_coco

        yield encode_coco(entries, categories)
        return
    yield encode_rows(entries, ("image", "label", "area"))
    counts = map(_count, paths, reports, parts, strict=True)
    yield encode_csv(("image", "count", "status", "confidence", "error"), counts)


def _count(name: str, report: Report, rows: list[dict[str, Any]]) -> tuple[object, ...]:
    if report.error:
        return name, None, "error", None, report.error.removeprefix(f"{report.name}: ")
    return name, sum(row["area"] > 0 for row in rows), "ok", report.scores.get("confidence"), None


def _part(report: Report, kind: str) -> list[dict[str, Any]]:
    try:
        return [] if report.error else json.loads(report.files[kind].read_bytes())
    except (OSError, ValueError) as error:
        raise HncsegError(f"{report.files[kind]} cannot be read; is the storage shared?") from error
