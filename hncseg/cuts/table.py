"""A whole chain as a table."""

import numpy as np

from hncseg.arrays import Array
from hncseg.cuts.chain import Chain
from hncseg.graph import Graph
from hncseg.options import RATIO_CRITERIA


def breakpoint_table(chain: Chain, b: float, lam: float, inner: Graph | None) -> dict[str, Array]:
    """Return columns with a row a set. Its `beta` is the breakpoint above which it takes over."""
    sets = chain.sets
    table = {"beta": np.append(-np.inf, chain.breakpoints)}
    table |= {"size": sets.size, "volume": sets.volume, "cut": sets.cut}
    table |= {
        name: chain.values(name, b=b if name == "rayleigh" else None) for name in RATIO_CRITERIA
    }
    table |= {"hnc2": chain.values("hnc2", lam=lam)}
    table |= {"hnc3": chain.values("hnc3", lam=lam, inner=inner)}
    table["b_min"], table["b_max"] = chain.rayleigh_ranges()
    return table
