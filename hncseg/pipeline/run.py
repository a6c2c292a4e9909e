"""From a job to its report: by doing the work, or by finding it done."""

import pkgutil
import time
from contextlib import suppress
from functools import cache

from hncseg.errors import HncsegError, InputError
from hncseg.pipeline.job import STDIO, Encoded, Job, Outputs, Report
from hncseg.pipeline.provenance import Provenance, Recipe
from hncseg.pipeline.records import Record, locked, record_of, store
from hncseg.pipeline.writing import Result, write_results


def run_job(job: Job) -> Report:
    """Do a job. Whatever goes wrong is in the report, so that the batch goes on."""
    work, outputs = pkgutil.resolve_name(job.work), job.outputs
    start = time.perf_counter()
    try:
        made = Recipe(job).provenance()
        facts, files, notes, scores = work(job)
        results = [_named(outputs, kind, file) for kind, file in files.items()]
        write_results(outputs, [each for each in results if each.name != STDIO], made, scores)
    except HncsegError as error:
        return Report.failure(job.name, error)
    except MemoryError:
        return Report.failure(job.name, "there is not enough memory; try fewer --jobs")
    except Exception as error:
        return Report.failure(job.name, f"a fault in hncseg ({type(error).__name__}: {error})")
    facts["seconds"] = round(time.perf_counter() - start, 4)
    paths = outputs.paths({result.kind: result.name for result in results})
    stdout = b"".join(result.content for result in results if result.name == STDIO)
    own = {result.kind: outputs.path(result.name) for result in results}
    return Report(
        job.name,
        "ok",
        paths,
        facts,
        notes,
        stdout=stdout,
        made=made,
        scores=scores or {},
        files=own,
    )


def already_done(job: Job) -> Report | None:
    """Report a job as skipped if all its results were made from this input, hints and options."""
    outputs, recipe, found = job.outputs, Recipe(job), {}
    provenance = cache(recipe.provenance)

    def is_current(made: Provenance) -> bool:
        return made.options == recipe.options and (
            made.stamp == recipe.stamp
            or (made.content, made.hints) == (provenance().content, provenance().hints)
        )

    for wanted in outputs.kinds:
        stand_ins = [k for k in outputs.optional if k == wanted.replace("mask", "labels")]
        current = (
            (name, record)
            for kind in (wanted, *stand_ins)
            for name in outputs.names(kind)
            if (record := record_of(outputs.path(name), quick=True))
            and record.kind == kind
            and is_current(record.made)
        )
        name, record = next(current, ("", None))
        if record is None:
            return None
        found[name] = record
    if any(record.made.stamp != recipe.stamp for record in found.values()):
        _renew(outputs, found, provenance())
    paths = outputs.paths({record.kind: name for name, record in found.items()})
    own = {record.kind: outputs.path(name) for name, record in found.items()}
    made, scores = found[name].made, found[name].scores
    return Report(job.name, "skipped", paths, made=made, scores=scores, files=own)


def _renew(outputs: Outputs, found: dict[str, Record], made: Provenance) -> None:
    """Note where the files are after a copy or a move, so that the next run need not read them."""
    with suppress(OSError), locked(outputs.home):  # the folder may be read-only
        for name, record in found.items():
            if record_of(path := outputs.path(name)) == record:
                store(path, [record._replace(made=made)], path)


def _named(outputs: Outputs, kind: str, file: Encoded) -> Result:
    if (asked := outputs.suffix(kind)) in (".png", ".jpg") and asked != file.suffix:
        raise InputError(
            f"its {kind} does not fit in a {asked[1:].upper()}; give -o a name that ends in .tif"
        )
    return Result(outputs.name(kind, file.suffix), kind, file.content)
