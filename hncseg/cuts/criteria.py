"""Hochbaum's criteria: rules that score a set from its cut and the volumes of its two sides."""

from copy import replace
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from hncseg.arrays import Floats, Integers, Mask
from hncseg.cuts.nested import NestedSets
from hncseg.cuts.problem import weights_of_nodes
from hncseg.errors import OptionError
from hncseg.graph import Graph
from hncseg.options import (
    DEFAULT_B,
    DEFAULT_LAMBDA,
    DEFAULT_MIN_SHARE,
    LINEAR_CRITERIA,
    RATIO_CRITERIA,
    PlainGoal,
    check_choice,
    check_range,
)

_BY_DEGREE = ("hnc1", "hnc2", "nc", "cheeger")
_BY_COUNT = ("s-normalized", "expander")
_BY_SMALLER_SIDE = ("cheeger", "half-q", "expander")


@dataclass(frozen=True, eq=False)
class Cut:
    """A chosen set.

    Attributes
    ----------
    mask
        True for the nodes in S.
    value
        The criterion's objective.
    optimal
        Whether no set that obeys the same seeds has a lower value. If not, S is the best of a
        chain or of a sweep.
    beta
        A β at which the chain gives S, if it comes from one.
    """

    mask: Mask
    value: float
    optimal: bool = False
    beta: float | None = None


@dataclass(frozen=True)
class Criterion:
    """A criterion by name, with its parameters.

    `b` belongs to ``rayleigh``, `lam` to ``hnc2`` and ``hnc3``, and `min_share`, the least share
    of the volume on each side, to the ratio criteria.
    """

    name: str
    b: float | None = None
    lam: float | None = None
    min_share: float = 0.0

    def __post_init__(self) -> None:
        check_choice("criterion", self.name, RATIO_CRITERIA + LINEAR_CRITERIA)
        check_range("b", self.b, 0)
        check_range("lambda", self.lam, 0)
        check_range("min-share", self.min_share, 0, 0.5)
        for option, value, takers in (
            ("b", self.b, ("rayleigh",)),
            ("lambda", self.lam, LINEAR_CRITERIA),
        ):
            if (value is None) == (self.name in takers):
                verb = "needs a value for" if value is None else "takes no"
                raise OptionError(f"the criterion {self.name} {verb} {option}")
        if self.min_share and self.name in LINEAR_CRITERIA:
            raise OptionError(f"the criterion {self.name} takes no min-share")

    @classmethod
    def of_goal(cls, goal: PlainGoal, *, seeded: bool) -> Self:
        """Return a goal's criterion, with the default for each parameter that it leaves open."""
        name = goal.criterion or "nc"
        b = DEFAULT_B if name == "rayleigh" and goal.b is None else goal.b
        lam = DEFAULT_LAMBDA if name in LINEAR_CRITERIA and goal.lam is None else goal.lam
        share = 0.0 if seeded or name in LINEAR_CRITERIA else DEFAULT_MIN_SHARE
        return cls(name, b, lam, share if goal.min_share is None else goal.min_share)

    @property
    def exact(self) -> bool:
        """Whether the chain of this criterion's node weights holds the optimum for its seeds."""
        return not (self.symmetric or self.min_share)

    @property
    def symmetric(self) -> bool:
        """Whether a set and its complement have the same value."""
        return self.name not in ("hnc1", "rayleigh", *LINEAR_CRITERIA)

    @property
    def takes_node_weights(self) -> bool:
        """Whether q is the caller's to choose."""
        return self.name not in (*_BY_DEGREE, *_BY_COUNT, "hnc3")

    def with_given_weights(self) -> Criterion:
        """Return the ratio criterion that has this one's form and takes any q."""
        if self.name in ("hnc1", "rayleigh"):
            return replace(self, name="rayleigh", b=self.b or 0.0)
        return replace(self, name="half-q" if self.name in _BY_SMALLER_SIDE else "q-normalized")

    def node_weights(self, graph: Graph, chosen: ArrayLike | None = None) -> Floats:
        """Return this criterion's q: its own if it fixes one, else `chosen` or the degrees."""
        if chosen is not None and not self.takes_node_weights:
            other = f"; {self.with_given_weights().name} takes any" if self.lam is None else ""
            raise OptionError(f"the criterion {self.name} fixes its node weights{other}")
        return np.ones(graph.n_nodes) if self.name in _BY_COUNT else weights_of_nodes(graph, chosen)

    def for_weights(self, graph: Graph, chosen: Floats | None) -> tuple[Criterion, Floats]:
        """Return the criterion of this form that takes the `chosen` node weights, and its q."""
        if chosen is None or self.takes_node_weights:
            return self, self.node_weights(graph, chosen)
        if np.array_equal(chosen, own := self.node_weights(graph)):
            return self, own
        if self.lam is not None:
            raise OptionError(f"the criterion {self.name} has no node weights to choose")
        return self.with_given_weights().for_weights(graph, chosen)

    def notes_on(self, used: Criterion) -> list[str]:
        """Tell the user if `for_weights` has put another criterion in this one's place."""
        note = f"With these node weights, {self.name} is scored as {used.name}."
        return [] if used == self else [note]

    def score(self, cut: ArrayLike, volume: ArrayLike, rest_volume: ArrayLike) -> Floats:
        """Return the objective from C(S, S̄), q(S) and q(S̄); +inf where it divides by zero."""
        cut, volume, rest = np.asarray(cut), np.asarray(volume), np.asarray(rest_volume)
        inner = np.maximum(volume - cut, 0) / 2  # C(S, S), given that q is the degree
        if self.lam is not None:
            return cut - self.lam * inner
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            if self.name == "hnc1":
                value = cut / inner
            elif self.b is not None:
                value = cut / (volume / (1 + self.b) ** 2 + rest * (self.b / (1 + self.b)) ** 2)
            elif self.name in _BY_SMALLER_SIDE:
                value = cut / np.minimum(volume, rest)
            else:
                value = cut / volume + cut / rest
        return np.where(np.isnan(value), np.inf, value)

    def slope(self, cut: float, volume: float, rest_volume: float) -> float:
        """Return how fast the cut could grow with q(S) and leave a set's ratio as it is.

        A set that minimises P(β) at this slope has the lowest ratio of all that obey the seeds.
        """
        if self.name == "hnc1":
            return cut / volume
        if self.b is not None:
            return cut * (1 - self.b**2) / (volume + self.b**2 * rest_volume)
        if self.name in _BY_SMALLER_SIDE:
            return cut / volume if volume < rest_volume else -cut / rest_volume
        return cut / volume - cut / rest_volume

    def lower_bound(self, eigenvalue: float) -> float | None:
        """Return the value that no set is below, from the Fiedler value for this criterion's q."""
        if not self.symmetric:
            return None
        return eigenvalue / 2 if self.name in _BY_SMALLER_SIDE else eigenvalue

    def allows(self, volume: ArrayLike, rest_volume: ArrayLike) -> Mask:
        """Whether each side has its least share of the volume."""
        least = self.min_share * np.add(volume, rest_volume) * (1 - 1e-12)  # for exact halves
        return np.minimum(volume, rest_volume) >= least

    def choose(self, sets: NestedSets) -> tuple[int, float] | None:
        """Return the number and value of the best allowed set, or None if there is none."""
        allowed: Integers = np.arange(len(sets.size))
        if self.name in RATIO_CRITERIA:
            proper = (sets.size > 0) & (sets.rest_size > 0)
            allowed = allowed[proper & self.allows(sets.volume, sets.rest_volume)]
        if not allowed.size:
            return None
        values = self.score(sets.cut, sets.volume, sets.rest_volume)[allowed]
        return int(allowed[values.argmin()]), float(values.min())

    def of_mask(self, graph: Graph, mask: Mask, weights: Floats) -> float:
        """Return the objective of one set, given this criterion's node weights."""
        mask = mask.ravel()
        return float(self.score(graph.cut(mask), weights[mask].sum(), weights[~mask].sum()))


def normalized_cut(graph: Graph, mask: Mask) -> float | None:
    """Return C/d(S) + C/d(S̄): 0 if no weight is cut, and None if a side is empty."""
    if mask.all() or not mask.any():
        return None
    value = Criterion("nc").of_mask(graph, mask, graph.degrees)
    return value if np.isfinite(value) else 0.0
