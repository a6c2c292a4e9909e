"""A random forest's view of the labelled rows: which columns matter, and a vote on any row."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from hncseg.arrays import Floats, Integers
from hncseg.learn.links import Labelled
from hncseg.learn.threads import in_tasks, thread_count

# More trees steady the importances and the out-of-bag votes, at a proportional cost.
TREES = 150
# Trees × rows that suffice to rank the columns, and to tell whether the vote is of any use.
PILOT_ROWS = 500_000
# Each leaf stores a share for every class. Leaves grow by a row for this many rows × classes.
LEAF_CELLS = 600_000
# Below this many rows, handing trees to threads takes longer than growing them.
THREADED_ROWS = 2000
# Columns are scaled by their importance to one of these powers: the higher ignores more of them.
POWERS = (0.5, 1.0)


@dataclass(frozen=True, eq=False)
class ForestVote:
    """A forest that remembers each `sample` row's votes from the trees that did not see it."""

    forest: RandomForestClassifier
    sample: Labelled

    @classmethod
    def pilot(cls, sample: Labelled, random: np.random.RandomState) -> Self:
        """Grow the first trees, which on a small table are all."""
        n_rows = len(sample.codes)
        forest = RandomForestClassifier(
            min_samples_leaf=1 + n_rows * sample.n_classes // LEAF_CELLS,
            oob_score=True,
            warm_start=True,
            random_state=random.randint(2**31 - 1),
        )
        return cls(forest, sample).grown(min(TREES, PILOT_ROWS // n_rows))

    def grown(self, trees: int | None = None) -> Self:
        """Add trees until there are so many, or the full number."""
        forest, (points, codes, _, weights) = self.forest, self.sample
        trees = trees or TREES
        if trees > len(getattr(forest, "estimators_", ())):
            jobs = thread_count() if len(codes) >= THREADED_ROWS else 1
            forest.set_params(n_estimators=trees, n_jobs=jobs)
            with warnings.catch_warnings():
                # A heavy row is in every tree's sample. It then has no vote, and counts as wrong.
                warnings.filterwarnings("ignore", "Some inputs do not have OOB scores")
                forest.fit(points, codes, weights if np.ptp(weights) else None)
            forest.set_params(n_jobs=1)  # its threads would add the votes in any order
        return self

    def scalings(self) -> list[Floats]:
        """Return ways to scale the columns by their importance."""
        importances = self.forest.feature_importances_
        if not importances.any():
            return [np.ones(len(importances))]
        return [(importances / importances.max()) ** power for power in POWERS]

    def shares(self, points: Floats, held_out: Integers | None) -> Floats:
        """Return each class's share of the votes for new `points`, or for fitted rows."""
        forest = self.forest
        if held_out is None:
            parts = in_tasks(lambda part: forest.predict_proba(points[part]), len(points), "Voting")
            votes = np.vstack(parts)
        else:
            votes = forest.oob_decision_function_[held_out]
        shares = np.zeros((len(votes), self.sample.n_classes))
        shares[:, forest.classes_] = votes
        return shares
