"""The options of a segmentation, defined and checked once for Python and the command line.

This module loads no NumPy, so that `--help` stays quick.
"""

import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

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
DEFAULT_MIN_SHARE = 0.05  # without hints, or the best split is a speck
WORKING_SIZE = 512  # a comparison has at most its square in pixels, a few seconds' work
DELIMITERS = ("\t", ";", ",", "|")  # a tie goes to the first
ROW_GRAPHS = ("neighbors", "exact", "complete")
MAX_REGIONS, MAX_AUTO_REGIONS = 1000, 50
MAX_CLASSES = 63  # of strokes; a grey image with higher values is taken for paint
MAX_MEGAPIXELS = 250.0  # of a file, all pages together; above what cameras make
WORKER_WAIT_SECONDS = 60.0  # for a cluster that has none; long enough to start some
CELL_DIAMETERS = (3, 100)  # pixels; a patch of larger cells would hold most of a movie
STAINS = ("hematoxylin", "eosin", "dab")
EDGES = ("soft", "hard")
DEVICES = ("cpu", "cuda", "mps")


class Model(NamedTuple):
    """The side of the square that SAM sees, the working grid's cells, and a worker's bytes."""

    side: int
    cells: int
    memory: float


# At 448, SAM's windows of 14 tokens tile its maps without padding.
MODELS = {"fast": Model(448, 70_000, 1.4e9), "best": Model(1024, 140_000, 2e9)}


@dataclass(frozen=True, eq=False)
class GraphOptions:
    """How pixels become a graph."""

    neighbors: int | None = None
    similarity: str = SIMILARITIES[0]
    alpha: float | None = None
    inner_alpha: float | None = None
    node_weights: str | Array | None = None
    features: Array | None = None

    def __post_init__(self) -> None:
        check_choice("similarity", self.similarity, SIMILARITIES)
        if self.neighbors is not None:
            check_choice("neighbors", self.neighbors, NEIGHBORS[2] + NEIGHBORS[3])
        if isinstance(self.node_weights, str):
            check_choice("node-weights", self.node_weights, NODE_WEIGHTS)
        check_range("alpha", self.alpha, 0)
        check_range("inner-alpha", self.inner_alpha, 0)


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """Which pretrained networks a goal may draw on, if any."""

    model: str | None = None
    weights: str | None = None
    device: str | None = None

    def __post_init__(self) -> None:
        if self.model is not None:
            check_choice("model", self.model, tuple(MODELS))
        elif self.weights or self.device:
            raise OptionError("weights and device are for a model: add --model fast or best")
        if self.device is not None:
            check_choice("device", self.device, DEVICES)


@dataclass(frozen=True)
class ObjectGoal(ModelOptions):
    """One object, from the evidence for each pixel."""

    title: ClassVar[str] = "the criterion object"

    beta: float | None = None
    alternatives: int = 0
    exact: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("beta", self.beta)
        check_range("alternatives", self.alternatives, 0, 100)


@dataclass(frozen=True, kw_only=True)
class InstanceOptions:
    """How wide objects are, and which of them are left out."""

    diameter: float | None = None
    min_area: float | None = None
    max_area: float | None = None
    drop_edge: bool = False

    def __post_init__(self) -> None:
        check_range("diameter", self.diameter, 2)
        check_range("min-area", self.min_area, 0)
        check_range("max-area", self.max_area, max(self.min_area or 1, 1))


@dataclass(frozen=True)
class InstancesGoal(InstanceOptions):
    """A label for each object on a background."""

    title: ClassVar[str] = "instances"


@dataclass(frozen=True)
class PlainGoal:
    """The best set of the plain pixel graph under a criterion, which by default is ``nc``."""

    title: ClassVar[str] = "a plain criterion"

    criterion: str | None = None
    method: str = METHODS[0]
    b: float | None = None
    lam: float | None = None
    beta: float | None = None
    min_share: float | None = None
    exact: bool = False

    def __post_init__(self) -> None:
        if self.criterion is not None:
            check_choice("criterion", self.criterion, CRITERIA)
        check_choice("method", self.method, METHODS)
        check_range("b", self.b, 0)
        check_range("lambda", self.lam, 0)
        check_range("beta", self.beta)
        check_range("min-share", self.min_share, 0, 0.5)
        if self.b is not None and self.criterion != "rayleigh":
            raise OptionError("b is for the criterion rayleigh")
        if self.lam is not None and self.criterion not in LINEAR_CRITERIA:
            raise OptionError("lambda is for the criteria hnc2 and hnc3")
        if self.beta is not None and self.criterion in LINEAR_CRITERIA:
            raise OptionError(f"the criterion {self.criterion} takes its β from lambda, not beta")
        if self.beta is not None and self.method == "spectral":
            raise OptionError("beta picks a set of the chain, which the spectral method lacks")


@dataclass(frozen=True)
class RegionsGoal:
    """The whole picture in a number of `regions`, or in as many as ``"auto"`` finds."""

    title: ClassVar[str] = "regions"

    regions: int | str
    criterion: str | None = None
    method: str = METHODS[0]
    min_share: float | None = None
    exact: bool = False

    def __post_init__(self) -> None:
        self.split_goal()
        if self.regions != "auto" and not (
            isinstance(self.regions, numbers.Integral) and 1 <= int(self.regions) <= MAX_REGIONS
        ):
            raise OptionError(f"regions must be auto or 1 to {MAX_REGIONS}, not {self.regions!r}")

    def split_goal(self) -> PlainGoal:
        """Return the goal of each single split."""
        return PlainGoal(self.criterion, self.method, min_share=self.min_share, exact=self.exact)


@dataclass(frozen=True)
class ClassesGoal:
    """A region for each label of the scribbles, whose count `regions` may confirm."""

    title: ClassVar[str] = "scribbles for regions"

    regions: int | str | None = None


@dataclass(frozen=True)
class ExamplesGoal(ModelOptions, InstanceOptions):
    """The classes of some `examples`, which is their classifier once they have been learnt.

    The mask, `beta` and `instances` are about the class `of_class`, by default the first.
    """

    title: ClassVar[str] = "examples"

    examples: Any
    of_class: int | None = None
    beta: float | None = None
    instances: bool = False

    def __post_init__(self) -> None:
        ModelOptions.__post_init__(self)
        InstanceOptions.__post_init__(self)
        check_range("class", self.of_class, 1, MAX_CLASSES)
        check_range("beta", self.beta, -20, 20)
        if not self.instances and (
            needless := sorted(_names(InstanceOptions) & given(self).keys())
        ):
            raise OptionError(f"{_typed(needless[0])} is for instances")


type Goal = ObjectGoal | InstancesGoal | ExamplesGoal | PlainGoal | RegionsGoal | ClassesGoal

# Only scribbles lead to a ClassesGoal, so no keyword does.
_KEYWORD_GOALS = (ObjectGoal, InstancesGoal, PlainGoal, RegionsGoal, ExamplesGoal)
# Values that ask for nothing, and so go with every goal.
_NEUTRAL = {
    "criterion": CRITERIA[0],
    "method": METHODS[0],
    "alternatives": 0,
    "exact": False,
    "drop_edge": False,
}
_ADVICE = {
    "alternatives": "; hncseg breakpoints lists the sets of the plain graph",
    "model": "; its networks know things, not these parts",
    "min_share": "; it bounds the ratio criteria, such as nc",
}


@dataclass(frozen=True, eq=False)
class Settings:
    """Every option of one segmentation but the hints."""

    graph: GraphOptions = field(default_factory=GraphOptions)
    goal: Goal = field(default_factory=ObjectGoal)

    def __post_init__(self) -> None:
        goal, plain = self.goal, self.plain_graph_options()
        if self.graph.inner_alpha is not None and given(goal).get("criterion") != "hnc3":
            raise OptionError("inner-alpha is for the criterion hnc3")
        if self.graph.features is not None and "model" in given(goal):
            raise OptionError("model cannot be combined with features: its networks see colours")
        if isinstance(goal, InstancesGoal):
            refuse(goal.title, plain)
        if isinstance(goal, ExamplesGoal):
            refuse(goal.title, [_typed(name) for name in given(self.graph) if name != "neighbors"])
        if isinstance(goal, RegionsGoal) and goal.regions == "auto" and plain:
            raise OptionError(f"with {plain[0]}, regions must be a number, not auto")

    def plain_graph_options(self) -> list[str]:
        """Return the options given that regions can heed only on the plain pixel graph."""
        plain = ("criterion", "exact", "similarity", "alpha", "node_weights")
        return [_typed(name) for name in given(self.goal) | given(self.graph) if name in plain]

    @classmethod
    def from_keywords(cls, *, instances: bool | None = None, **options: Any) -> Self:
        """Sort flat keyword options into the graph's and a goal's. None means the default."""
        if unknown := options.keys() - _names(GraphOptions, *_KEYWORD_GOALS):
            raise OptionError(f"there is no option named {', '.join(sorted(unknown))}")
        options = {name: value for name, value in options.items() if value is not None}
        graph = {name: options.pop(name) for name in _names(GraphOptions) & options.keys()}
        options = {name: value for name, value in options.items() if value != _NEUTRAL.get(name)}
        kind: type[Goal] = ObjectGoal
        if "examples" in options:
            kind, options["instances"] = ExamplesGoal, bool(instances)
        elif instances:
            kind = InstancesGoal
        elif "regions" in options:
            kind = RegionsGoal
        elif "criterion" in options or "method" in options:
            kind = PlainGoal
        return cls(GraphOptions(**graph), goal_of(kind, options))


def goal_of[Kind: Goal](kind: type[Kind], options: Mapping[str, Any]) -> Kind:
    """Return a goal with these options, or refuse the first that is no field of its kind."""
    for name in options:
        if name not in _names(kind):
            takers = " or ".join(other.title for other in _KEYWORD_GOALS if name in _names(other))
            advice = _ADVICE.get(name, "")
            raise OptionError(f"{_typed(name)} is for {takers}, not for {kind.title}{advice}")
    return kind(**options)


def given(group: Goal | GraphOptions | ModelOptions) -> dict[str, Any]:
    """Return the options of a group that are not at their default."""
    return {
        f.name: value
        for f in fields(group)
        if (value := getattr(group, f.name)) is not f.default
        and (f.default is None or value != f.default)
    }


def _names(*groups: Any) -> set[str]:
    return {f.name for group in groups for f in fields(group)}


def _typed(name: str) -> str:
    return {"lam": "lambda", "of_class": "class"}.get(name, name.replace("_", "-"))


@dataclass(frozen=True)
class TableFormat:
    """How a table is read. None leaves the choice to the file."""

    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    skip_rows: int = 0
    header: bool | None = None
    day_first: bool | None = None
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
