"""The work of `classify` and `cluster`: from a table's file to the same file with cells filled."""

from collections import Counter
from copy import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hncseg.arrays import Floats, Integers
from hncseg.errors import InputError
from hncseg.io.cells import GAPS, Cells, Labels
from hncseg.io.columns import Features
from hncseg.io.numbers import is_number
from hncseg.io.tables import compressed_as_named, listed, read_table
from hncseg.io.words import tidy, unescaped, word_key
from hncseg.learn.classifiers import KSNC, SNC
from hncseg.learn.clustering import HNCClustering
from hncseg.learn.report import Scores, cross_validate, leading_components
from hncseg.learn.sparse import SparseGrid
from hncseg.learn.tuning import winners
from hncseg.options import TableFormat
from hncseg.pipeline.job import Encoded, Job, Outcome, Source
from hncseg.pipeline.job_extras import ClassifyExtras

# Among this many labelled rows or more, labels that seldom repeat are measurements or names.
FEW_LABELS = 20


def classify(job: Job[ClassifyExtras]) -> Outcome:
    """Fill the empty labels of a table, or of another, and score the method if that is asked."""
    label, other = job.extras.label, job.extras.predict
    model = _classifier(**job.options)
    cells = _read(job.name, job.source, job.extras.form, label)
    position = cells.table.position(label)
    labels = _with_positive_last(cells.labels(position), job.extras.positive)
    known = labels.codes >= 0
    _check_labels(labels, needs_empty=not (other or job.extras.validate))
    features = Features(cells, position)
    frame = features.frame(cells)
    notes = [*_left_out(features), *_doubts(cells, position, labels)]

    form = replace(cells.form, day_first=cells.day_first)
    target = _read(other, job.parts[0], form, label) if other else cells
    new_frame = features.frame(target) if other else frame
    wanted = _unlabelled(target, label)
    facts: dict[str, Any] = {"classes": labels.classes, "labelled": known.sum(), "filled": {}}
    if job.extras.validate:
        scores = cross_validate(model, frame[known], labels.codes[known])
        facts["validation"] = _named(scores, labels.classes)
    elif not wanted.any():
        raise InputError(f"{other} has no empty {label!r} to fill; remove or empty that column")

    files, predicted = {}, np.empty(0, int)
    if wanted.any():
        if unlike := listed(features.unlike(frame[known], new_frame[wanted])):
            notes.append(
                f"the rows to fill are unlike all labelled rows in {unlike}; check that dates, "
                "units and words are written alike, or --ignore the column"
            )
        model.fit(frame[known], labels.codes[known])
        margins = model.decision_function(new_frame[wanted]) if job.extras.margin else None
        predicted = model.predict(new_frame[wanted]) if margins is None else winners(margins)
        rows, names = np.flatnonzero(wanted).tolist(), [labels.classes[k] for k in predicted]
        name = cells.table.columns[position].name
        fills = {name: dict(zip(rows, names, strict=True))}
        if margins is not None:
            leads = dict(zip(rows, _leads(margins, target.mark or "."), strict=True))
            fills[target.table.unused_name(f"{name}_margin")] = leads
        files["classes"] = _encoded(job, target, fills)
        facts |= {"filled": dict(Counter(names).most_common()), "lambda": model.lambda_}
    if "classes_plot" in job.outputs.kinds:
        shown = pd.concat([frame[known], new_frame[wanted]])
        codes = np.concatenate([labels.codes[known], predicted])
        files["classes_plot"] = _plot(shown, codes, labels.classes, n_given=int(known.sum()))
    return Outcome(facts, files, notes)


def cluster(job: Job[TableFormat]) -> Outcome:
    """Add a column that numbers each row's cluster from 1."""
    model = HNCClustering(**_estimator_options(**job.options))
    cells = _read(job.name, job.source, job.extras)
    features = Features(cells)
    frame = features.frame(cells)
    codes = model.fit_predict(frame)
    names = [str(number + 1) for number in range(model.n_clusters_)]
    column = cells.table.unused_name("cluster")
    files = {"clusters": _encoded(job, cells, {column: dict(enumerate(names[k] for k in codes))})}
    if "clusters_plot" in job.outputs.kinds:
        files["clusters_plot"] = _plot(frame, codes, names, n_given=0)
    notes = _left_out(features)
    if model.n_clusters_ < model.n_clusters:
        notes.append(f"the rows split into only {model.n_clusters_} of {model.n_clusters} clusters")
    facts = {"column": column, "sizes": np.bincount(codes).tolist()}
    return Outcome(facts | {"nc": model.cut_values_.tolist()}, files, notes)


def _read(name: str, source: Source, form: TableFormat, label: str | None = None) -> Cells:
    return Cells(read_table(source, name, form, label), form)


def _estimator_options(
    resolution: int | None, sample_rows: int | None, **options: Any
) -> dict[str, Any]:
    if resolution is not None:
        options["graph"] = SparseGrid(resolution, sample_rows or SparseGrid.sample_rows)
    return {name: value for name, value in options.items() if value is not None}


def _classifier(**given: Any) -> SNC:
    options = _estimator_options(**given)
    return KSNC(**options) if "k" in options else SNC(**options)


def _with_positive_last(labels: Labels, positive: str | None) -> Labels:
    if positive is None:
        return labels
    keys = list(map(word_key, labels.classes))
    if len(keys) != 2 or word_key(tidy(positive)) not in keys:
        raise InputError(f"--positive names one of two classes, not of {listed(labels.classes)}")
    if keys[1] == word_key(tidy(positive)):
        return labels
    return Labels(labels.classes[::-1], np.where(labels.codes < 0, -1, 1 - labels.codes))


def _check_labels(labels: Labels, *, needs_empty: bool) -> None:
    n_labelled, n_classes = np.count_nonzero(labels.codes >= 0), len(labels.classes)
    if n_classes < 2:
        found = f"only the class {listed(labels.classes)}" if n_classes else "no label"
        raise InputError(f"the label column holds {found}; label rows of two classes, or cluster")
    if n_labelled > FEW_LABELS and 2 * n_classes > n_labelled:
        raise InputError(
            f"the label column holds {n_classes:,} values in {n_labelled:,} rows; "
            "classes must repeat, and quantities cannot be predicted"
        )
    if needs_empty and n_labelled == len(labels.codes):
        raise InputError(
            f"every row has one of the labels {listed(labels.classes)}; give --missing LABEL if "
            "one stands for none, --predict OTHER or --validate"
        )


def _unlabelled(cells: Cells, label: str) -> Any:
    position = cells.table.find(label)
    if position is None:
        return np.ones(len(cells.table.spans), bool)
    return cells.labels(position).codes < 0


def _left_out(features: Features) -> list[str]:
    names = listed(features.identifiers)
    return [f"left out, as naming rows: {names} (--use chooses)"] if names else []


def _doubts(cells: Cells, position: int, labels: Labels) -> list[str]:
    """Point out labels that may not be meant as they are taken."""
    classes, column = labels.classes, cells.table.columns[position]
    notes = []
    if gaps := [name for name in classes if name.casefold() in GAPS and len(name) > 1]:
        notes.append(f"taken as a class: {listed(gaps)} (--missing marks unlabelled rows)")
    typed = {unescaped(column.values[code]) for code in np.unique(column.codes[labels.codes >= 0])}
    if merged := sorted(name for name in typed - set(classes) if not is_number(name)):
        notes.append(
            f"taken as other spellings of a class: {listed(merged)} (--text {column.name} keeps "
            "them apart)"
        )
    return notes


def _named(scores: Scores, classes: list[str]) -> dict[str, Any]:
    """Give the scores of the positive class, or the mean class of many, and then of each."""
    measures = {"f1": scores.f1, "precision": scores.precision, "recall": scores.recall}
    chosen = [1] if len(classes) == 2 else np.flatnonzero(scores.rows).tolist()
    by_class = {
        name: {key: values[code] for key, values in (measures | {"rows": scores.rows}).items()}
        for code, name in enumerate(classes)
    }
    return {key: values[chosen].mean() for key, values in measures.items()} | {
        "accuracy": scores.accuracy,
        "positive": classes[1] if len(classes) == 2 else None,
        "by_class": by_class,
    }


def _leads(margins: Floats, mark: str) -> list[str]:
    """Write how far each row's class is ahead of the next."""
    leads = abs(margins) if margins.ndim == 1 else np.diff(np.sort(margins))[:, -1]
    return [f"{lead:.4f}".replace(".", mark) for lead in leads]


def _encoded(job: Job, cells: Cells, fills: dict[str, dict[int, str]]) -> Encoded:
    suffix = ".tsv" if cells.table.rows.delimiter == "\t" else ".csv"
    suffix += ".gz" if cells.table.name.lower().endswith(".gz") else ""
    path = Path(job.outputs.name(job.outputs.kinds[0], suffix))
    return Encoded(suffix, compressed_as_named(path, cells.table.encode(fills)))


def _plot(frame: pd.DataFrame, codes: Integers, names: list[str], n_given: int) -> Encoded:
    from hncseg.render.tables import scatter_figure

    figure = scatter_figure(leading_components(frame), codes, names, n_given)
    return Encoded(".png", figure)
