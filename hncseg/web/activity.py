"""What the server is busy with, for the page to say while it waits."""

from collections.abc import Iterator
from contextlib import contextmanager

from hncseg.jit import is_compiling

COMPILING = "Compiling for this machine. This happens once…"


class Activity:
    """The slow steps that any thread is in."""

    def __init__(self) -> None:
        self._steps: list[str] = []

    @contextmanager
    def of(self, text: str) -> Iterator[None]:
        """Name a step for as long as it takes."""
        self._steps.append(text)
        try:
            yield
        finally:
            self._steps.remove(text)

    def __str__(self) -> str:
        return COMPILING if is_compiling() else "".join(self._steps[:1])
