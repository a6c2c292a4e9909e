"""Telling, within a bounded time, when a Dask cluster cannot do its jobs, and why.

Questions go over a bare connection, since Dask's client waits for answers without end and may
crash on a scheduler of another version.
"""

import asyncio
import logging
import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from distributed import Security, rpc
from distributed.versions import get_versions

from hncseg.errors import HncsegError, OptionError

CONNECT_SECONDS = 5  # a scheduler that is up answers in milliseconds
SILENT_SECONDS = 30  # but one that is taking in many jobs may pause
LOOK_SECONDS = 1  # between two looks at the workers

log = logging.getLogger("hncseg")


@dataclass
class Watch:
    """The checks on the cluster at `address`, which may be without workers for `wait_seconds`."""

    address: str
    wait_seconds: float
    _checked: set[str] = field(default_factory=set)
    _idle_since: float | None = None
    _next_look: float = -math.inf

    def check_scheduler(self) -> None:
        """Refuse an address at which no scheduler of our version answers."""
        try:
            versions = self._ask("versions", CONNECT_SECONDS)
        except ValueError as error:
            raise OptionError(
                f"--scheduler {self.address} is not like tcp://HOST:8786 ({error})"
            ) from error
        except Exception as error:  # some other server can answer anything
            raise HncsegError(f"no Dask scheduler answers at {self.address}") from error
        _require_our_versions(f"the Dask scheduler at {self.address}", versions)

    def check_workers(self) -> None:
        """Refuse a worker of another version, and a cluster that has had none for too long."""
        if time.monotonic() < self._next_look:
            return
        try:
            workers = set(self._ask("ncores", SILENT_SECONDS))
        except TimeoutError as error:
            raise self.failure(f"no answer in {SILENT_SECONDS} s") from error
        except OSError as error:
            raise self.failure("its scheduler is gone") from error
        if workers:
            self._idle_since = None
            self._check_versions(workers - self._checked)
        else:
            self._wait()
        self._next_look = time.monotonic() + LOOK_SECONDS

    def failure(self, cause: str) -> HncsegError:
        """Return the error for a cluster that broke down in the middle of a run."""
        return HncsegError(
            f"the cluster at {self.address} failed ({cause}); --skip-existing finishes the job"
        )

    def _check_versions(self, workers: set[str]) -> None:
        if not workers:
            return
        question = {"msg": {"op": "versions"}, "workers": list(workers), "on_error": "ignore"}
        with suppress(TimeoutError):  # a busy worker is asked again, and Dask drops a dead one
            for worker, versions in self._ask("broadcast", CONNECT_SECONDS, **question).items():
                _require_our_versions(f"the Dask worker {worker}", versions)
                self._checked.add(worker)

    def _wait(self) -> None:
        if self._idle_since is None:
            self._idle_since = time.monotonic()
            log.info("The cluster has no workers; waiting up to %g s for one.", self.wait_seconds)
        if time.monotonic() - self._idle_since >= self.wait_seconds:
            raise HncsegError(
                f"the cluster at {self.address} has had no worker for {self.wait_seconds:g} s; "
                "start one with the same version of distributed, or raise --wait-for-workers"
            )

    def _ask(self, operation: str, seconds: float, **arguments: Any) -> Any:
        async def ask() -> Any:
            secured = Security().get_connection_args("client")
            async with rpc(self.address, timeout=CONNECT_SECONDS, connection_args=secured) as peer:
                return await asyncio.wait_for(getattr(peer, operation)(**arguments), seconds)

        return asyncio.run(ask())


def _require_our_versions(who: str, versions: Mapping[str, Any]) -> None:
    """Dask's messages change between its releases, and the code that it sends between Python's."""
    ours, theirs = _releases(get_versions()), _releases(versions)
    for name in ours:
        if theirs[name] != ours[name]:
            raise HncsegError(
                f"{who} cannot be used: {name} is {theirs[name]} there and {ours[name]} here"
            )


def _releases(versions: Mapping[str, Any]) -> dict[str, str]:
    packages = versions["packages"]
    python = ".".join(packages["python"].split(".")[:2])
    return {"distributed": packages["distributed"], "dask": packages["dask"], "Python": python}
