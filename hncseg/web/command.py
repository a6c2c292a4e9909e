"""The `hncseg segment` command that repeats a job, for a POSIX shell."""

import os
import shlex

from hncseg.options import MAX_MEGAPIXELS
from hncseg.pipeline.job import Job


def segment_command(job: Job) -> str:
    """Return the command that writes the job's results again.

    Its paths are absolute, because the editor occupies the terminal that it was started in.
    """
    outputs, reading = job.outputs, job.reading
    options = {
        "scribbles": job.hints.scribbles,
        **job.options,
        "channel": reading.channels,
        "stain": reading.stain,
        "page": reading.page,
        "max_megapixels": reading.max_megapixels != MAX_MEGAPIXELS and reading.max_megapixels,
        "save": ",".join(outputs.kinds),
        "output": f"{outputs.home}{os.sep}",
    }
    words = ["hncseg", "segment", str(job.source)]
    for name, given in options.items():
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not None and value is not False:
                words += [f"--{name.replace('_', '-')}", *[str(value)] * (value is not True)]
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    # Control codes and stray bytes in a file's name would not survive a page and a clipboard.
    return "$'" + "".join(f"\\x{byte:02x}" for byte in os.fsencode(word)) + "'"
