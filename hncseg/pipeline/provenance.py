"""What makes a result, told in digests, which name no file or folder."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from hncseg.pipeline.job import Job, Source

DIGITS = 32  # of SHA-256
ALL = "all of"  # among the places of a whole run's file


class Provenance(NamedTuple):
    """The digests of all that a job depends on.

    Attributes
    ----------
    places
        Of the way from the output folder to each file of the input, which stays the same when the
        input is changed, or moved along with its results.
    content
        Of the input's bytes, which stay the same when it is moved alone.
    hints
        Of the bytes of the other files that the job reads.
    options
        Of everything else that it was told.
    stamp
        Of what the file system says of all those files. While it holds, they need not be read.
    """

    places: Sequence[str]
    content: str
    hints: str = ""
    options: str = ""
    stamp: str = ""

    @classmethod
    def of_batch(cls, members: Sequence[Provenance]) -> Provenance:
        """Return the provenance of a file that sums up several inputs."""
        places = sorted(place for member in members for place in member.places)
        return cls(places, _digest_of(sorted(member.content for member in members)))

    @classmethod
    def of_run(
        cls, inputs: Sequence[Path], home: Path, members: Sequence[Provenance]
    ) -> Provenance:
        """Return that of a file which holds the results of all `inputs`, even of failed ones."""
        places = [ALL, *sorted(place_of(file, home) for file in inputs)]
        return cls(places, cls.of_batch(members).content)

    def has_input_of(self, other: Provenance) -> bool:
        """Tell whether two runs are of one input, which may have been changed or moved.

        A whole run's file is only that of a run which has all its inputs.
        """
        if ALL in self.places:
            return self.content == other.content or set(self.places) <= set(other.places)
        return self.content == other.content or not set(self.places).isdisjoint(other.places)


@dataclass(frozen=True)
class Recipe:
    """A job's files and options. Only `provenance` reads the files."""

    job: Job

    @property
    def inputs(self) -> Sequence[Source]:
        """What the results are named after."""
        return self.job.parts or [self.job.source]

    @property
    def hint_files(self) -> list[Source]:
        """All else that the job reads."""
        source = self.job.source
        return [*([] if source in self.inputs else [source]), *self._described[1]]

    @property
    def options(self) -> str:
        """The digest of the options."""
        return self._described[0]

    @cached_property
    def stamp(self) -> str:
        """The digest of the files' states."""
        return _digest_of([state_of(file) for file in (*self.inputs, *self.hint_files)])

    def provenance(self) -> Provenance:
        """Read the files. The stamp comes first, so that a change meanwhile will show later."""
        stamp, content = self.stamp, _digest_of([*map(digest, self.inputs)])
        return Provenance(self.places, content, self.hints({}), self.options, stamp)

    @property
    def places(self) -> list[str]:
        """The digests of the ways to the inputs."""
        home = self.job.outputs.home
        return [place_of(file, home) for file in self.inputs if isinstance(file, Path)]

    def hints(self, unwritten: Mapping[Source, bytes]) -> str:
        """Return the digest of the hints' files, of which some may be still `unwritten`."""
        return _digest_of([digest(unwritten.get(file, file)) for file in self.hint_files])

    @cached_property
    def _described(self) -> tuple[str, list[Path]]:
        job, files = self.job, []

        def plain(value: Any) -> Any:
            if isinstance(value, Path):
                files.append(value)
                return "a file"
            return _given({f.name: getattr(value, f.name) for f in fields(value) if f.compare})

        # Tables and COCO files hold the input's name.
        told = Path(job.name).name, job.work, job.hints, job.reading, job.truth, job.extras
        options = _given(job.options)
        if "weights" in options:  # a folder's files are too large to read for each input
            options["weights"] = [options["weights"], *_sizes_and_times(Path(options["weights"]))]
        text = json.dumps([*told, options], default=plain, sort_keys=True)
        return digest(text.encode()), files


def digest(source: Source | memoryview) -> str:
    """Return a name for some bytes, or for a file's. What cannot be read twice is never alike."""
    if not isinstance(source, Path):
        return hashlib.sha256(source).hexdigest()[:DIGITS]
    with suppress(OSError):
        if source.is_file():
            with source.open("rb", buffering=0) as file:
                return hashlib.file_digest(file, "sha256").hexdigest()[:DIGITS]
    return os.urandom(DIGITS // 2).hex()


def _digest_of(items: Sequence[object]) -> str:
    return digest(json.dumps(items).encode())


def _given(options: Any) -> dict[str, Any]:
    """Leave out what is unset, so that a release with more options describes a job alike."""
    return {k: v for k, v in options.items() if v is not False and v not in (None, ())}


def _sizes_and_times(folder: Path) -> list[tuple[int, int]]:
    return [
        (s.st_size, s.st_mtime_ns) for s in map(Path.stat, sorted(folder.rglob("*.safetensors")))
    ]


def state_of(source: Source) -> object:
    """Return what changes whenever a file does."""
    if isinstance(source, Path) and source.is_file():
        # Programs can set a file's time of modification back, but not its time of change.
        status = source.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return digest(source)


def way_to(file: Path, home: Path) -> str:
    """Return the way to a file from a folder, given by its real path, with forward slashes."""
    file = file.resolve()
    way = os.path.relpath(file, home) if file.anchor == home.anchor else str(file)
    return way.replace(os.sep, "/")


def place_of(file: Path, home: Path) -> str:
    """Return the digest of the way to a file from a folder."""
    return digest(os.fsencode(way_to(file, home)))
