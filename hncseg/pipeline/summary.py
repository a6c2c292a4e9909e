"""The table and the chart that close a batch of comparisons.

NumPy loads only when they are written, by when the batch has set its number of threads.
"""

import json
import math
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hncseg.io.atomic import write_bytes
from hncseg.io.spreadsheet import encode_csv
from hncseg.pipeline.job import Report

TABLE, CHART = "compare-summary.csv", "compare-ratios.png"


def summary_row(facts: Mapping[str, Any]) -> dict[str, Any]:
    """Return a comparison's scores. Times are left out, so that reruns write the same bytes."""
    row = {f"{method}_nc": facts[method]["nc"] for method in ("combinatorial", "spectral")}
    row |= {title: facts[title] for title in ("nc_sign", "lower_bound", "ratio")}
    row |= dict(zip(("working_width", "working_height"), facts["working_size"], strict=True))
    if "iou" in facts["combinatorial"]:
        row |= {f"{method}_iou": facts[method]["iou"] for method in ("combinatorial", "spectral")}
    return row


def write_summary(table: Path, chart: Path, reports: Sequence[Report]) -> list[str]:
    """Write a row for each input and a chart of the ratios; return what to tell the user."""
    from hncseg.io.png import sign_png
    from hncseg.render.figures import ratio_chart

    rows = [_row(report) for report in reports if report.outputs or report.error]
    if all("error" in row for row in rows):
        return []
    header = [*dict.fromkeys(title for row in rows for title in row if title != "error"), "error"]
    write_bytes(table, encode_csv(header, ([row.get(title) for title in header] for row in rows)))
    ratios = {row["input"]: row["ratio"] for row in rows if row.get("ratio") is not None}
    drawn = {name: ratio for name, ratio in ratios.items() if 0 < ratio < math.inf}
    if not drawn:
        return [f"Summary: {table}"]
    names = [Path(name).name.encode(errors="backslashreplace").decode() for name in drawn]
    write_bytes(chart, sign_png(ratio_chart(names, list(drawn.values()))))
    return [
        f"The combinatorial NC is the lower in {sum(ratio > 1 for ratio in ratios.values())} of "
        f"{len(ratios)}; the median ratio is {statistics.median(ratios.values()):.3g}.",
        f"Summary: {table}, {chart}",
    ]


def _row(report: Report) -> dict[str, Any]:
    from hncseg.io.images import read_fields

    if report.error:
        return {"input": report.name, "error": report.error}
    if report.facts:
        return {"input": report.name} | summary_row(report.facts)
    figure = report.outputs.get("figure")
    stored = read_fields(Path(figure)).get("Comment", "") if figure else ""
    return {"input": report.name} | (json.loads(stored) if stored.startswith("{") else {})
