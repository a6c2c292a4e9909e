"""The table and the chart that close a batch of comparisons."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hncseg.io.atomic import write_bytes
from hncseg.io.images import read_fields
from hncseg.io.png import sign_png
from hncseg.io.spreadsheet import encode_csv
from hncseg.pipeline.job import SUMMARY_CHART, SUMMARY_TABLE, Report
from hncseg.render.figures import ratio_chart


def summary_row(facts: Mapping[str, Any]) -> dict[str, Any]:
    """Return a comparison's scores. Times are left out, so that reruns write the same bytes."""
    row = {f"{method}_nc": facts[method]["nc"] for method in ("combinatorial", "spectral")}
    row |= {title: facts[title] for title in ("nc_sign", "lower_bound", "ratio")}
    row |= dict(zip(("working_width", "working_height"), facts["working_size"], strict=True))
    if "iou" in facts["combinatorial"]:
        row |= {f"{method}_iou": facts[method]["iou"] for method in ("combinatorial", "spectral")}
    return row


def write_summary(folder: Path, reports: Sequence[Report]) -> tuple[list[float], list[Path]]:
    """Write a row for each input and a chart of the ratios; return the ratios and the files."""
    rows = [_row(report) for report in reports if report.outputs or report.error]
    if all("error" in row for row in rows):
        return [], []
    titles = [title for row in rows for title in row if title != "error"]
    header = [*dict.fromkeys(titles), "error"]
    files = {SUMMARY_TABLE: encode_csv(header, ([row.get(t) for t in header] for row in rows))}
    ratios = {row["input"]: row["ratio"] for row in rows if row.get("ratio") is not None}
    if ratios:
        files[SUMMARY_CHART] = sign_png(ratio_chart(list(ratios), list(ratios.values())))
    for name, content in files.items():
        write_bytes(folder / name, content)
    return list(ratios.values()), [folder / name for name in files]


def _row(report: Report) -> dict[str, Any]:
    if report.error:
        return {"input": report.name, "error": report.error}
    if report.facts:
        return {"input": report.name} | summary_row(report.facts)
    figure = report.outputs.get("figure")
    stored = read_fields(Path(figure)).get("Comment", "") if figure else ""
    return {"input": report.name} | (json.loads(stored) if stored.startswith("{") else {})
