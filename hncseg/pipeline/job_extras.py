"""The options that only one command has, which its job carries as `extras`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hncseg.io.boxes import Boxed
from hncseg.options import TableFormat


@dataclass(frozen=True)
class CutoutOptions:
    """A cut-out's edge, the colour that it is laid on, and the margin that it is cropped to."""

    edge: str | None = None
    background: str | None = None
    crop: int | None = None


@dataclass(frozen=True)
class SegmentExtras:
    """How to make the cut-out; and from `--boxes`, the picture's entry and all the categories."""

    cutout: CutoutOptions = CutoutOptions()
    boxed: Boxed | None = None
    categories: Mapping[int, str] | None = None


@dataclass(frozen=True)
class CompareExtras:
    """The side of the square whose area a picture is shrunk to."""

    working_size: int


@dataclass(frozen=True)
class BreakpointsExtras:
    """The parameters of the criteria in the table's columns."""

    b: float
    lam: float
    inner_alpha: float | None


@dataclass(frozen=True)
class CutExtras:
    """A graph's seeds by name, how to read its file, and the second graph of ``hnc3``."""

    sources: Sequence[str]
    sinks: Sequence[str]
    form: TableFormat
    undirected: bool
    inner_graph: Path | None


@dataclass(frozen=True)
class CellsExtras:
    """What to read of a movie, and how wide its cells are.

    Attributes
    ----------
    join
        Whether the job's parts are one recording.
    """

    diameter: float | None
    channel: int | None
    plane: int | None
    join: bool


@dataclass(frozen=True)
class ClassifyExtras:
    """How to read the table, and what to do with its labels.

    Attributes
    ----------
    label
        The column that holds the classes.
    predict
        The name of another table, the job's one part, whose rows are labelled instead.
    positive
        The class that F1 is of.
    margin
        Whether to add a column of how clearly each label won.
    """

    form: TableFormat
    label: str
    predict: str | None
    validate: bool
    positive: str | None
    margin: bool
