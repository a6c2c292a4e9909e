"""How large a graph's file may be."""

from hncseg.errors import InputError

MAX_BYTES = 2**31
MAX_NODES, MAX_ARCS = 20_000_000, 100_000_000


def check_size(*, n_bytes: int = 0, n_nodes: int = 0, n_arcs: int = 0) -> None:
    """Refuse a graph that is over a limit, or says that it is."""
    for count, limit, unit in (
        (n_bytes, MAX_BYTES, "bytes"),
        (n_nodes, MAX_NODES, "nodes"),
        (n_arcs, MAX_ARCS, "edges"),
    ):
        if count > limit:
            raise InputError(f"it is over the limit of {limit:,} {unit}")
