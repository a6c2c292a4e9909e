"""Keeping the latest results of a step, for whoever comes back with one more mark."""

from collections.abc import Callable


class Latest[Key, Value]:
    """The `most` values that were used last, for any number of threads.

    A cached method would do, but it ties its object's arrays up until a garbage collection.
    """

    def __init__(self, most: int = 1) -> None:
        self._most = most
        self._known: dict[Key, Value] = {}

    def get(self, key: Key, make: Callable[[], Value]) -> Value:
        """Return the value of a key, which is made if it is not known."""
        value = self._known.pop(key, None)
        self._known[key] = value = make() if value is None else value
        for oldest in list(self._known)[: -self._most]:
            self._known.pop(oldest, None)
        return value
