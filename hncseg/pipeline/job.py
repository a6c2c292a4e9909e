"""A job, where its results go, and its report.

This module loads no NumPy, so that the command line can describe jobs before any is run.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

from hncseg.errors import OptionError
from hncseg.options import MAX_MEGAPIXELS, check_range

if TYPE_CHECKING:
    from hncseg.pipeline.provenance import Provenance

type Source = Path | bytes  # a file, or what came through a pipe

# The suffixes that each kind of output can have; any kind not listed has a mask's.
NIFTI_SUFFIXES = (".nii.gz", ".nii")
MASK_SUFFIXES = (".png", ".tif", *NIFTI_SUFFIXES)
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
SUFFIXES = {
    **dict.fromkeys(
        ("labels", "spectral_labels", "combinatorial_labels"), (".tif", ".png", *NIFTI_SUFFIXES)
    ),
    **dict.fromkeys(("overlay", "scribbles", "classes_plot", "clusters_plot"), (".png",)),
    **dict.fromkeys(("figure", "plot", "sheet"), (".png", ".pdf", ".svg")),
    **dict.fromkeys(
        ("classes", "clusters"),
        (*TABLE_SUFFIXES, *(f"{suffix}.gz" for suffix in TABLE_SUFFIXES), ".gz"),
    ),
    "breakpoints": (".csv",),
    "nodes": (".csv",),
    "levels": (".tif",),
    "geojson": (".geojson", ".json"),
    "coco": (".json",),
    "csv": (".csv",),
    "neurofinder": (".json",),
    "traces": (".csv",),
    "cutout": (*MASK_SUFFIXES, ".jpg"),
    "alpha": (".png", ".tif"),
    "yolo": (".txt",),
    **dict.fromkeys(("measurements", "dataset"), (".json",)),
}
# The kinds that make one file for a whole run. Each input's part of it is kept among the records.
RUN_FILES = {"measurements": "measurements.csv", "dataset": "annotations.json"}
RECORDS = ".hncseg"
STDIO = "-"


def stem_of(name: str) -> str:
    """Return a file's name without its suffix, which for a compressed file has two parts."""
    stem, suffix = os.path.splitext(os.path.basename(name))  # noqa: PTH119, PTH122 (far quicker)
    return stem_of(stem) if suffix.lower() == ".gz" else stem


def suffix_of(name: str) -> str:
    """Return the rest of the name, in the one spelling used here."""
    return (
        os.path.basename(name)  # noqa: PTH119
        .removeprefix(stem_of(name))
        .lower()
        .replace(".tiff", ".tif")
        .replace(".jpeg", ".jpg")
    )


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
    overwrite
        Whether any other file may be replaced.
    base
        Where a relative `folder` starts from, which a worker elsewhere cannot know.
    place
        The subfolder that `folder` is of the run's own.
    """

    folder: Path
    stem: str
    kinds: tuple[str, ...]
    file: str | None = None
    optional: tuple[str, ...] = ()
    protected: frozenset[str] = frozenset()
    overwrite: bool = False
    base: Path = field(default_factory=Path.cwd)
    place: PurePath = field(default_factory=PurePath)

    @cached_property
    def home(self) -> Path:
        """The folder's real path."""
        return (self.base / self.folder).resolve()

    @property
    def scribbles(self) -> Path:
        """Where the editor keeps the picture's scribbles."""
        return self.home / self.name("scribbles", ".png")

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
        if kind in RUN_FILES:
            return f"{RECORDS}/{self.stem}_{kind}{suffix}"
        if kind == "yolo":  # whose readers look in labels/ for what mirrors images/
            return f"{self._way_up}labels/{(self.place / self.stem).as_posix()}{suffix}"
        return f"{self.stem}_{'compare' if kind == 'figure' else kind}{suffix}"

    def names(self, *kinds: str) -> list[str]:
        """Return every name that these kinds could take."""
        return [self.name(k, suffix) for k in kinds for suffix in SUFFIXES.get(k, MASK_SUFFIXES)]

    def paths(self, names: Mapping[str, str]) -> dict[str, str]:
        """Return each kind's path as the user would type it."""
        named = {k: self._way_up + RUN_FILES[k] if k in RUN_FILES else n for k, n in names.items()}
        return {kind: str(self.typed(name)) for kind, name in named.items()}

    def typed(self, name: str) -> Path:
        """Return an output's path as the user would type it."""
        return self._at(self.folder, name)

    def path(self, name: str) -> Path:
        """Return where an output lies."""
        return self._at(self.base / self.folder, name) if "/" in name else self.home / name

    @property
    def _way_up(self) -> str:
        return "../" * len(self.place.parts)

    def _at(self, folder: Path, name: str) -> Path:
        """Go up by name, since the subfolder need not exist."""
        if self._way_up and name.startswith(self._way_up):
            return folder.parents[len(self.place.parts) - 1] / name.removeprefix(self._way_up)
        return folder / name

    def labelled_kinds(self) -> tuple[str, ...]:
        """Return the kinds with labels in place of masks, unless both were asked for."""
        if "labels" in self.kinds:
            return self.kinds
        return tuple(kind.replace("mask", "labels") for kind in self.kinds)


@dataclass(frozen=True)
class HintSources:
    """Hints as the user gives them, with the scribbles still in their file.

    `same_hints` lets one picture's hints serve several. Like a limit, it shapes no result, so it
    is not compared.
    """

    fg: Sequence[Sequence[int]] = ()
    bg: Sequence[Sequence[int]] = ()
    box: Sequence[int] | None = None
    boxes: Sequence[Sequence[int]] | None = None
    scribbles: Path | None = None
    fg_color: str | None = None
    bg_color: str | None = None
    same_hints: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        for box in (self.box or (), *(self.boxes or ())):
            if any(box[k] >= box[k + len(box) // 2] for k in range(len(box) // 2)):
                typed = ",".join(map(str, box))
                raise OptionError(
                    f"the box {typed} is empty: give two corners, not a width and height"
                )
        if (self.fg_color or self.bg_color) and not self.scribbles:
            raise OptionError("--fg-color and --bg-color name colours in --scribbles")


@dataclass(frozen=True)
class Reading:
    """How a file's pages are taken."""

    slices: bool = False
    page: int | None = None
    max_megapixels: float = field(default=MAX_MEGAPIXELS, compare=False)
    spacing: tuple[float, float, float] | None = None  # x, y, z
    channels: Sequence[str] = ()
    stain: str | None = None

    def __post_init__(self) -> None:
        check_range("--max-megapixels", self.max_megapixels, 0, 1e9)
        if self.spacing and (self.slices or self.page is not None):
            raise OptionError("--spacing is for a volume, not for --slices or --page")
        if self.channels and self.stain:
            raise OptionError("give --channel or --stain, not both")
        if self.spacing and min(self.spacing) <= 0:
            raise OptionError("--spacing takes three lengths above 0")


class Encoded(NamedTuple):
    """The content of an output file."""

    suffix: str
    content: bytes


class Outcome(NamedTuple):
    """What a job's work gives: facts for the report, files by kind, and notes for the user.

    `scores` are recorded with the files, so that a resumed batch can still sum up every input.
    """

    facts: dict[str, Any]
    files: dict[str, Encoded]
    notes: Sequence[str] = ()
    scores: Mapping[str, Any] | None = None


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
    parts
        The files that make up the input, if that is not `source` alone.
    """

    work: str
    outputs: Outputs
    hints: HintSources = HintSources()
    reading: Reading = Reading()
    options: Mapping[str, Any] = field(default_factory=dict)
    truth: Path | None = None
    extras: Extras = None  # type: ignore[assignment]
    name: str = STDIO
    source: Source = b""
    parts: Sequence[Source] = ()


@dataclass(frozen=True)
class Report:
    """What became of one input. `outputs` has each kind's path for people, `files` its own file."""

    name: str
    status: str
    outputs: Mapping[str, str] = field(default_factory=dict)
    facts: Mapping[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()
    error: str | None = None
    misuse: bool = False
    stdout: bytes = b""
    made: Provenance | None = None
    scores: Mapping[str, Any] = field(default_factory=dict)
    files: Mapping[str, Path] = field(default_factory=dict)

    @classmethod
    def failure(cls, name: str, cause: object) -> Report:
        """Report an error in one line that starts with the input's name."""
        line = " ".join(str(cause).removeprefix(f"{name}: ").splitlines())
        return cls(name, "error", error=f"{name}: {line}", misuse=isinstance(cause, OptionError))
