"""The one rule by which every command and the editor write: lose nothing that the user has."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from hncseg.errors import HncsegError, InputError
from hncseg.io.atomic import staged
from hncseg.io.signature import results_version
from hncseg.pipeline.job import Outputs
from hncseg.pipeline.provenance import Provenance, digest
from hncseg.pipeline.records import Record, locked, record_of, store


class Result(NamedTuple):
    """A file to be written in the output folder."""

    name: str
    kind: str
    content: bytes


def write_results(
    outputs: Outputs,
    results: Sequence[Result],
    made: Provenance,
    scores: Mapping[str, Any] | None = None,
    agreed: Collection[str] = (),
) -> None:
    """Write one input's results or, if a file is in the way, none of them.

    The files whose names are `agreed` are replaced as if by `--overwrite`.
    """
    home = outputs.home

    def check(files: Sequence[Result]) -> None:
        for name, what in obstacles(outputs, files, made).items():
            if not outputs.overwrite and name not in agreed:
                path = outputs.typed(name)
                raise InputError(f"{path} {what}; change -o, or give --overwrite")

    with _naming_faults(outputs, results):
        check(results)  # a refusal leaves no trace
        files = [result for result in results if not _poured(result, home)]
        if not files:
            return
        home.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            partials = [stack.enter_context(staged(home, file.content)) for file in files]
            stack.enter_context(locked(home))
            check(files)  # another run may have been quicker
            for (name, kind, content), partial in zip(files, partials, strict=True):
                new = Record(digest(content), len(content), kind, made, scores or {})
                old = record_of(path := outputs.path(name))
                store(path, [new, old] if old and old.digest != new.digest else [new], partial)
                partial.replace(path)


def obstacles(outputs: Outputs, results: Sequence[Result], made: Provenance) -> dict[str, str]:
    """Say what each file is that only the user's word lets a result replace."""
    refuse_inputs(outputs, [result.name for result in results])
    found = {result.name: _obstacle(outputs, result, made) for result in results}
    return {name: what for name, what in found.items() if what}


def refuse_inputs(outputs: Outputs, names: Collection[str]) -> None:
    """Refuse the names of files that the run reads, which no word lets it replace."""
    for name in names:
        if name in outputs.protected:
            raise InputError(f"a result would replace your {outputs.folder / name}; change -o")


def _obstacle(outputs: Outputs, result: Result, made: Provenance) -> str | None:
    path, is_named = outputs.path(result.name), result.name == outputs.file
    if not path.exists(follow_symlinks=False) or _is_device(path):
        return None
    if path.is_dir():
        raise HncsegError(f"cannot write {outputs.folder / result.name}: it is a folder")
    if path.is_symlink():
        return "is a link, which hncseg did not make"
    if record := record_of(path):
        return None if is_named or record.made.has_input_of(made) else "is another input's result"
    size = path.stat().st_size
    if size == 0 or (size == len(result.content) and path.read_bytes() == result.content):
        return None
    version = results_version(path)
    if version is None:
        return "is not a file that hncseg wrote"
    # Results of the first format have no record, and nothing tells whose they are.
    return None if version == 1 else "is a result that was changed, renamed or moved here"


def _is_device(path: Path) -> bool:
    return path.exists() and (path.is_char_device() or path.is_fifo())


def _poured(result: Result, home: Path) -> bool:
    """Write to a device or a pipe, such as /dev/null, which is neither replaced nor recorded."""
    if is_device := _is_device(home / result.name):
        (home / result.name).write_bytes(result.content)
    return is_device


@contextmanager
def _naming_faults(outputs: Outputs, results: Sequence[Result]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        paths = ", ".join(str(outputs.folder / result.name) for result in results)
        raise HncsegError(f"cannot write {paths}: {error.strerror or error}") from error
