"""Progress bars for the long loops over a table."""

import logging
from collections.abc import Collection, Iterable

from tqdm import tqdm


def tracked[Item](items: Collection[Item], description: str) -> Iterable[Item]:
    """Show a bar once the loop has run for a second, on a terminal that gets hncseg's notes."""
    wanted = logging.getLogger("hncseg").isEnabledFor(logging.INFO)
    return tqdm(items, description, leave=False, delay=1, disable=None if wanted else True)
