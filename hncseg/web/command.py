"""The `hncseg segment` command that repeats a job, for a POSIX shell."""

import os
import shlex

from hncseg.options import MAX_MEGAPIXELS
from hncseg.pipeline.job import Job


def segment_command(job: Job) -> str:
    """Return the command that writes the job's results again.

    Its paths are absolute, because the editor occupies the terminal that it was started in.
    """
    hints, outputs, limit = job.hints, job.outputs, job.reading.max_megapixels
    options = {
        "scribbles": hints.scribbles,
        "box": hints.box and ",".join(map(str, hints.box)),
        **job.options,
        "page": job.reading.page,
        "max_megapixels": None if limit == MAX_MEGAPIXELS else limit,
        "save": ",".join(outputs.kinds),
        "output": f"{outputs.home}{os.sep}",
    }
    words = ["hncseg", "segment", str(job.source)]
    for name, value in options.items():
        if value is not None:
            words += [f"--{name.replace('_', '-')}", str(value)]
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    # Control codes and stray bytes in a file's name would not survive a page and a clipboard.
    return "$'" + "".join(f"\\x{byte:02x}" for byte in os.fsencode(word)) + "'"
