"""The options of a segmentation, defined and checked once for Python and the command line.

This module loads no NumPy, so that `--help` stays quick.
"""

import math
import numbers
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Self

from hncseg.errors import OptionError

if TYPE_CHECKING:
    from hncseg.arrays import Array

RATIO_CRITERIA = (
    *("hnc1", "rayleigh"),
    *("nc", "q-normalized", "s-normalized"),
    *("cheeger", "half-q", "expander"),
)
LINEAR_CRITERIA = ("hnc2", "hnc3")
CRITERIA = ("object", *RATIO_CRITERIA, *LINEAR_CRITERIA)
METHODS = ("combinatorial", "spectral")
NEIGHBORS = {2: (8, 4), 3: (6, 18, 26)}  # by dimension, the default first
SIMILARITIES = ("gaussian", "exponential")
NODE_WEIGHTS = ("degree", "uniform", "entropy")
DEFAULT_B = 0.5
DEFAULT_LAMBDA = 0.001  # near the ratio of cut to inner weight along a clear outline
WORKING_SIZE = 512  # a comparison has at most its square in pixels, a few seconds' work
DELIMITERS = ("\t", ";", ",", "|")  # a tie goes to the first
ROW_GRAPHS = ("neighbors", "exact", "complete")
MAX_REGIONS = 1000
MAX_MEGAPIXELS = 250.0  # of a file, all pages together; above what cameras make
CELL_DIAMETERS = (3, 100)  # pixels; a patch of larger cells would hold most of a movie


@dataclass(frozen=True, eq=False)
class GraphOptions:
    """How pixels become a graph."""

    neighbors: int | None = None
    similarity: str = SIMILARITIES[0]
    alpha: float | None = None
    inner_alpha: float | None = None
    node_weights: "str | Array | None" = None
    features: "Array | None" = None

    def __post_init__(self) -> None:
        check_choice("similarity", self.similarity, SIMILARITIES)
        if self.neighbors is not None:
            check_choice("neighbors", self.neighbors, NEIGHBORS[2] + NEIGHBORS[3])
        if isinstance(self.node_weights, str):
            check_choice("node-weights", self.node_weights, NODE_WEIGHTS)
        check_range("alpha", self.alpha, 0)
        check_range("inner-alpha", self.inner_alpha, 0)


@dataclass(frozen=True)
class Goal:
    """What to look for in the graph."""

    criterion: str = "object"
    method: str = METHODS[0]
    b: float | None = None
    lam: float | None = None
    beta: float | None = None
    min_share: float | None = None
    alternatives: int = 0
    exact: bool = False
    regions: int | str | None = None
    instances: bool = False
    diameter: float | None = None

    def __post_init__(self) -> None:
        check_choice("criterion", self.criterion, CRITERIA)
        check_choice("method", self.method, METHODS)
        check_range("b", self.b, 0)
        check_range("lambda", self.lam, 0)
        check_range("beta", self.beta)
        check_range("min-share", self.min_share, 0, 0.5)
        check_range("alternatives", self.alternatives, 0, 100)
        if self.b is not None and self.criterion != "rayleigh":
            raise OptionError("b is for the criterion rayleigh")
        if self.lam is not None and self.criterion not in LINEAR_CRITERIA:
            raise OptionError("lambda is for the criteria hnc2 and hnc3")
        if self.beta is not None and self.criterion in LINEAR_CRITERIA:
            raise OptionError(f"the criterion {self.criterion} takes its β from lambda, not beta")
        if self.beta is not None and self.method == "spectral":
            raise OptionError("beta picks a set of the chain, which the spectral method lacks")
        if self.alternatives and (self.criterion != "object" or self.method == "spectral"):
            raise OptionError("alternatives are for the criterion object; try hncseg breakpoints")
        check_range("diameter", self.diameter, 2)
        if self.diameter is not None and not self.instances:
            raise OptionError("diameter is for instances")
        if self.regions not in (None, "auto") and not (
            isinstance(self.regions, numbers.Integral) and 1 <= int(self.regions) <= MAX_REGIONS
        ):
            raise OptionError(f"regions must be auto or 1 to {MAX_REGIONS}, not {self.regions!r}")


@dataclass(frozen=True, eq=False)
class Settings:
    """Every option of one segmentation but the hints."""

    graph: GraphOptions = field(default_factory=GraphOptions)
    goal: Goal = field(default_factory=Goal)

    def __post_init__(self) -> None:
        if self.graph.inner_alpha is not None and self.goal.criterion != "hnc3":
            raise OptionError("inner-alpha is for the criterion hnc3")
        regions, plain = self.goal.regions, self.plain_graph_options()
        if self.goal.instances:
            others = ("regions", "method", "min_share", "beta", "alternatives")
            refuse("instances", plain + self.given(*others))
        if regions is not None:
            refuse("regions", self.given("beta", "alternatives", "b", "lam"))
        if regions == "auto" and plain:
            raise OptionError(f"with {plain[0]}, regions must be a number, not auto")

    def given(self, *names: str) -> list[str]:
        """Return those of these options that are not at their default, spelled as typed."""
        return [
            "lambda" if f.name == "lam" else f.name.replace("_", "-")
            for group in (self.goal, self.graph)
            for f in fields(group)
            if f.name in names
            and (value := getattr(group, f.name)) is not f.default
            and (f.default is None or value != f.default)
        ]

    def plain_graph_options(self) -> list[str]:
        """Return the options given that regions can heed only on the plain pixel graph."""
        return self.given("criterion", "exact", "similarity", "alpha", "node_weights")

    @classmethod
    def from_keywords(cls, **options: Any) -> Self:
        """Sort flat keyword options into their groups. None means the default."""
        graph, goal = (
            {
                f.name: value
                for f in fields(group)
                if (value := options.pop(f.name, None)) is not None
            }
            for group in (GraphOptions, Goal)
        )
        if options:
            raise OptionError(f"there is no option named {', '.join(options)}")
        return cls(GraphOptions(**graph), Goal(**goal))


@dataclass(frozen=True)
class TableFormat:
    """How a table is read. None leaves the choice to the file."""

    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    skip_rows: int = 0
    header: bool | None = None
    missing: tuple[str, ...] = ()
    use: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    text: tuple[str, ...] = ()


def refuse(mode: str, options: list[str]) -> None:
    """Refuse the options, if there are any, as ones that a mode has no use for."""
    if options:
        raise OptionError(f"{mode} cannot be combined with {' or '.join(options)}")


def check_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    """Refuse a value that is not among the choices."""
    if value not in choices:
        raise OptionError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}")


def check_range(
    name: str, value: float | None, low: float = -math.inf, high: float = math.inf
) -> None:
    """Refuse a value that is given but is not a finite number from `low` to `high`."""
    if value is not None and not (math.isfinite(value) and low <= value <= high):
        limits = f" from {low:g} to {high:g}" if high < math.inf else f", at least {low:g}"
        raise OptionError(
            f"{name} must be a finite number{limits if low > -math.inf else ''}, not {value}"
        )
