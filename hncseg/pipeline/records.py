"""The record of what made each result: a small JSON file in a hidden folder beside it.

A record counts only while the result has the bytes that it describes. It takes its name just
before the result does, and describes the file that is replaced too, so it is right at any moment.
"""

import json
import os
import shutil
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from hncseg.io.atomic import staged
from hncseg.pipeline.job import RECORDS
from hncseg.pipeline.provenance import Provenance, digest

VERSION = 1
POLL_SECONDS = 0.002  # a lock is held for about this long


class Record(NamedTuple):
    """A result's `digest`, size and kind, what it was `made` from, and its job's `scores`."""

    digest: str
    size: int
    kind: str
    made: Provenance
    scores: Mapping[str, Any]


def record_of(result: Path, *, quick: bool = False) -> Record | None:
    """Return the record of the bytes that a file has now; None if hncseg did not write them.

    If `quick`, the file is not read while it has the size and time that it was written with.
    """
    try:
        status, path = result.stat(), _path_of(result)
        records = _decode(path.read_bytes())
        untouched = status.st_mtime_ns == path.stat().st_mtime_ns
    except OSError, ValueError, LookupError, TypeError:
        return None
    if quick and untouched and records and records[0].size == status.st_size:
        return records[0]
    found = digest(result)
    return next((record for record in records if record.digest == found), None)


def store(result: Path, records: Sequence[Record], written: Path) -> None:
    """Store a result's records, the newest first, which is that of the file `written`.

    Its time becomes the record's own. Inside it, that would make each run's records differ.
    """
    entries = [record._asdict() | {"made": record.made._asdict()} for record in records]
    text = json.dumps({"version": VERSION, "results": entries})
    _path_of(result).parent.mkdir(parents=True, exist_ok=True)
    with staged(written.parent, text.encode()) as partial:
        with suppress(OSError):  # some shares refuse, and their results are then read to be sure
            os.utime(partial, ns=(written.stat().st_mtime_ns,) * 2)
        partial.replace(_path_of(result))


@contextmanager
def locked(folder: Path, about: str = "") -> Iterator[None]:
    """Keep other runs from changing a folder's records and results. A kill releases the lock.

    A lock that is `about` something is another one, within which files can still be written.
    """
    from filelock import lock_descriptor

    lock = folder / RECORDS / f"lock{about and digest(about.encode())}"
    if not lock.exists():
        lock.parent.mkdir(exist_ok=True)
        lock.touch()
        with suppress(PermissionError):  # whoever may write results may record them
            shutil.copymode(folder, lock.parent)
            lock.chmod(0o666)
    with lock.open("ab", buffering=0) as file:
        with suppress(OSError):  # some clusters' storage has no locks, and a lone run needs none
            lock_descriptor(file.fileno(), poll_interval=POLL_SECONDS)
        yield


def _path_of(result: Path) -> Path:
    """Name a record by a digest, which no length of name breaks and no `*_mask*` matches."""
    name = unicodedata.normalize("NFC", result.name)  # copies to and from macOS change the form
    return result.parent.joinpath(RECORDS, digest(os.fsencode(name)))


def _decode(text: bytes) -> list[Record]:
    stored = json.loads(text)
    entries = stored["results"] if stored["version"] == VERSION else []
    return [Record(**entry | {"made": Provenance(**entry["made"])}) for entry in entries]
