"""The table and the chart that close a batch of comparisons.

NumPy loads only when they are written, by when the batch has set its number of threads.
"""

import math
import os
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hncseg.io.spreadsheet import encode_csv
from hncseg.pipeline.job import Outputs, Report
from hncseg.pipeline.provenance import Provenance
from hncseg.pipeline.writing import Result, write_results

TABLE, CHART = "compare-summary.csv", "compare-ratios.png"


def summary_row(facts: Mapping[str, Any]) -> dict[str, Any]:
    """Return a comparison's scores. Times are left out, so that reruns write the same bytes."""
    row = _of_each_method(facts, "nc")
    row |= {title: facts[title] for title in ("nc_sign", "lower_bound", "ratio")}
    row |= dict(zip(("working_width", "working_height"), facts["working_size"], strict=True))
    if "iou" in facts["combinatorial"]:
        row |= _of_each_method(facts, "iou")
    if facts["compared_by"] != "nc":
        row |= {"criterion": facts["compared_by"], **_of_each_method(facts, "value")}
    return row


def _of_each_method(facts: Mapping[str, Any], key: str) -> dict[str, Any]:
    return {f"{method}_{key}": facts[method][key] for method in ("combinatorial", "spectral")}


def write_summary(outputs: Outputs, reports: Sequence[Report]) -> list[str]:
    """Write a row for each input and a chart of the ratios; return what to tell the user."""
    from hncseg.render.figures import ratio_chart

    members = [report.made for report in reports if report.made]
    if not members:
        return []
    rows = _rows([report for report in reports if report.made or report.error])
    header = [*dict.fromkeys(title for row in rows for title in row if title != "error"), "error"]
    cells = ([row.get(title) for title in header] for row in rows)
    results, lines = [Result(TABLE, "summary", encode_csv(header, cells))], []
    ratios = {row["input"]: row["ratio"] for row in rows if row.get("ratio") is not None}
    if drawn := {name: ratio for name, ratio in ratios.items() if 0 < ratio < math.inf}:
        names = [Path(name).name.encode(errors="backslashreplace").decode() for name in drawn]
        scored = next((row["criterion"] for row in rows if "criterion" in row), "NC")
        results.append(Result(CHART, "ratios", ratio_chart(names, [*drawn.values()], scored)))
        lines.append(
            f"The combinatorial {scored} is the lower in {sum(r > 1 for r in ratios.values())} "
            f"of {len(ratios)}; the median ratio is {statistics.median(ratios.values()):.3g}."
        )
    write_results(outputs, results, Provenance.of_batch(members))
    return [*lines, f"Summary: {', '.join(str(outputs.folder / each.name) for each in results)}"]


def _rows(reports: Sequence[Report]) -> list[dict[str, Any]]:
    """The table gets shared, so an absolute name loses the folders that all of them have."""
    folders = [Path(report.name).parent for report in reports if Path(report.name).is_absolute()]
    top = os.path.commonpath(folders).rstrip(os.sep) if folders else ""

    def short(text: str) -> str:
        return text.replace(top + os.sep, "") if top else text

    return [
        {"input": short(report.name), **report.scores}
        | ({"error": short(report.error)} if report.error else {})
        for report in reports
    ]
