"""A job, its report, and the one function that turns the first into the second.

This module loads no NumPy, so that the command line can describe jobs before any is run.
"""

import pkgutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from hncseg.errors import HncsegError, InputError, OptionError
from hncseg.io.atomic import write_bytes
from hncseg.options import MAX_MEGAPIXELS, check_range

# The suffixes that each kind of output can have; any kind not listed is a mask.
MASK_SUFFIXES = (".png", ".tif")
SUFFIXES = {
    **dict.fromkeys(("labels", "spectral_labels", "combinatorial_labels"), (".tif", ".png")),
    "overlay": (".png",),
    **dict.fromkeys(("figure", "plot", "sheet"), (".png",)),
    "breakpoints": (".csv",),
    "levels": (".tif",),
    "geojson": (".geojson", ".json"),
    "coco": (".json",),
    "csv": (".csv",),
    "neurofinder": (".json",),
    "traces": (".csv",),
}
STDIO = "-"


def suffix_of(name: str) -> str:
    """Return a file's suffix in the one spelling used here."""
    return Path(name).suffix.lower().replace(".tiff", ".tif")


@dataclass(frozen=True)
class Outputs:
    """What a job saves, and under which names: `folder`/`stem`_KIND.SUFFIX.

    Attributes
    ----------
    file
        The name in `folder` that the first kind takes instead, or "-" for standard output.
    optional
        Kinds that the job may add to `kinds` or put in their place.
    protected
        Names in `folder` that are the user's inputs.
    """

    folder: Path
    stem: str
    kinds: tuple[str, ...]
    file: str | None = None
    optional: tuple[str, ...] = ()
    protected: frozenset[str] = frozenset()

    def is_file(self, kind: str) -> bool:
        """Tell whether `file` is the name of this kind, or of the mask that it replaces."""
        first = self.kinds[0]
        replaces = (first, kind) == ("mask", "labels") and kind not in self.kinds
        return self.file is not None and (kind == first or replaces)

    def suffix(self, kind: str) -> str | None:
        """Return the suffix that the user chose for a kind, if any."""
        chosen = suffix_of(self.file or "")
        return chosen if chosen and self.is_file(kind) else None

    def name(self, kind: str, suffix: str) -> str:
        """Return the name of one output."""
        if self.file and self.is_file(kind):
            return self.file
        return f"{self.stem}_{'compare' if kind == 'figure' else kind}{suffix}"

    def names(self, *kinds: str) -> list[str]:
        """Return every name that these kinds could take."""
        return [self.name(k, suffix) for k in kinds for suffix in SUFFIXES.get(k, MASK_SUFFIXES)]

    def paths(self, names: Mapping[str, str]) -> dict[str, str]:
        """Return each kind's path as the user would type it."""
        return {kind: str(self.folder / name) for kind, name in names.items()}

    def labelled_kinds(self) -> tuple[str, ...]:
        """Return the kinds with labels in place of masks, unless both were asked for."""
        if "labels" in self.kinds:
            return self.kinds
        return tuple(kind.replace("mask", "labels") for kind in self.kinds)


@dataclass(frozen=True)
class HintSources:
    """Hints as the user gives them, with the scribbles still in their file."""

    fg: Sequence[Sequence[int]] = ()
    bg: Sequence[Sequence[int]] = ()
    box: Sequence[int] | None = None
    scribbles: Path | None = None
    fg_color: str | None = None
    bg_color: str | None = None

    def __post_init__(self) -> None:
        corners, half = self.box or (), len(self.box or ()) // 2
        if any(near >= far for near, far in zip(corners[:half], corners[half:], strict=True)):
            typed = ",".join(map(str, corners))
            raise OptionError(f"the box {typed} is empty: give two corners, not a width and height")
        if (self.fg_color or self.bg_color) and not self.scribbles:
            raise OptionError("--fg-color and --bg-color name colours in --scribbles")


@dataclass(frozen=True)
class Reading:
    """How a file's pages are taken."""

    slices: bool = False
    page: int | None = None
    max_megapixels: float = MAX_MEGAPIXELS
    spacing: tuple[float, float, float] | None = None  # x, y, z

    def __post_init__(self) -> None:
        check_range("--max-megapixels", self.max_megapixels, 0, 1e9)
        if self.spacing and (self.slices or self.page is not None):
            raise OptionError("--spacing is for a volume, not for --slices or --page")
        if self.spacing and min(self.spacing) <= 0:
            raise OptionError("--spacing takes three lengths above 0")


class Encoded(NamedTuple):
    """The content of an output file."""

    suffix: str
    content: bytes


class Outcome(NamedTuple):
    """What a job's work gives: facts for the report, files by kind, and notes for the user."""

    facts: dict[str, Any]
    files: dict[str, Encoded]
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Job[Extras = Any]:
    """Everything about one input.

    Attributes
    ----------
    work
        "module:function" from a job to an `Outcome`; only the process that runs it imports it.
    options
        The flat keywords of `Settings`, with a path in place of each array.
    extras
        The options that only this work has, such as a class of `job_extras`; None if it has none.
    name
        The input as the user knows it.
    origin
        The folder that relative outputs start from, which a worker elsewhere cannot know.
    """

    work: str
    outputs: Outputs
    hints: HintSources = HintSources()
    reading: Reading = Reading()
    options: Mapping[str, Any] = field(default_factory=dict)
    truth: Path | None = None
    extras: Extras = None  # type: ignore[assignment]
    name: str = STDIO
    source: Path | bytes = b""
    origin: Path = field(default_factory=Path.cwd)


@dataclass(frozen=True)
class Report:
    """What became of one input. `outputs` holds each kind's path."""

    name: str
    status: str
    outputs: Mapping[str, str] = field(default_factory=dict)
    facts: Mapping[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()
    error: str | None = None
    misuse: bool = False
    stdout: bytes = b""

    @classmethod
    def failure(cls, name: str, cause: object) -> Report:
        """Report an error in one line that starts with the input's name."""
        line = " ".join(str(cause).removeprefix(f"{name}: ").splitlines())
        return cls(name, "error", error=f"{name}: {line}", misuse=isinstance(cause, OptionError))


def run_job(job: Job) -> Report:
    """Do a job. Whatever goes wrong is in the report, so that the batch goes on."""
    work = pkgutil.resolve_name(job.work)
    start = time.perf_counter()
    try:
        facts, files, notes = work(job)
        names = {kind: _checked_name(job.outputs, kind, file) for kind, file in files.items()}
        stdout = b""
        for kind, name in names.items():
            if name == STDIO:
                stdout = files[kind].content
            else:
                write_bytes(job.origin / job.outputs.folder / name, files[kind].content)
    except HncsegError as error:
        return Report.failure(job.name, error)
    except MemoryError:
        return Report.failure(job.name, "there is not enough memory; try fewer --jobs")
    except Exception as error:
        return Report.failure(job.name, f"a fault in hncseg ({type(error).__name__}: {error})")
    facts["seconds"] = round(time.perf_counter() - start, 4)
    return Report(job.name, "ok", job.outputs.paths(names), facts, notes, stdout=stdout)


def _checked_name(outputs: Outputs, kind: str, file: Encoded) -> str:
    name = outputs.name(kind, file.suffix)
    if name in outputs.protected:
        raise InputError(f"its {kind} would replace your {outputs.folder / name}; change -o")
    if outputs.suffix(kind) == ".png" != file.suffix:
        raise InputError(f"its {kind} does not fit in a PNG; give -o a name that ends in .tif")
    return name
