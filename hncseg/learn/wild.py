"""Drawing in the few values of a column that lie so far out that they would set its scale."""

from typing import NamedTuple

import numpy as np

from hncseg.arrays import Floats

# A column's core is the shortest range that holds this share of its distinct values. Counting
# those, and not cells, keeps a mostly empty or two-valued column as it is.
CORE = 0.9
# Outwards from the core, values are wild beyond a gap of this many times the range so far, which
# a merely skewed column seldom has, ...
GAP = 2.0
# ... unless over this share of the cells are.
MOST_WILD = 0.2
# Each distinct wild value adds this share of the tame range to the room that they keep. So a
# stray cell or a code such as −9999 lands beside the others, while a far group stays apart.
ROOM = 0.05


class Tail(NamedTuple):
    """Values beyond `edge`, as far as `farthest`, are fitted in their order into `room`."""

    edge: float
    farthest: float
    room: float

    def draw_in(self, values: Floats) -> None:
        """Move the values of this tail, in place."""
        beyond = values > self.edge if self.room > 0 else values < self.edge
        lengths = np.log1p(abs((np.r_[self.farthest, values[beyond]] - self.edge) / self.room))
        values[beyond] = self.edge + self.room * lengths[1:] / lengths[0]


def wild_tails(values: Floats) -> list[Tail]:
    """Return the ends of a column that hold wild values."""
    values = values[~np.isnan(values)]
    distinct = np.unique(values)
    if len(distinct) < 3:
        return []
    held = min(int(np.ceil(CORE * len(distinct))), len(distinct) - 1)
    widths = distinct[held - 1 :] - distinct[: 1 - held]
    start = widths.argmin()
    high = _last_before_gap(distinct[start:], held)
    low = -_last_before_gap(-distinct[: start + held][::-1], held)
    if np.mean((values < low) | (values > high)) > MOST_WILD:
        return []
    tame = distinct[(low <= distinct) & (distinct <= high)]
    step = max(ROOM, 1 / (len(tame) - 1))
    ends = (0, -1, np.sum(distinct < low)), (-1, 1, np.sum(distinct > high))
    return [
        Tail(tame[end], distinct[end], float(sign * min(count * step, 1) * np.ptp(tame)))
        for end, sign, count in ends
        if count
    ]


def _last_before_gap(rising: Floats, held: int) -> float:
    """Return the last tame value of a list whose first `held` are the core."""
    outer = rising[held - 1 :]
    return outer[np.argmax(np.r_[np.diff(outer) > GAP * (outer[:-1] - rising[0]), True])]
