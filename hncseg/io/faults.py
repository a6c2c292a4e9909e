"""One line for whatever goes wrong in reading a file."""

from collections.abc import Iterator
from contextlib import contextmanager

from hncseg.errors import HncsegError, InputError


@contextmanager
def naming_faults(name: str) -> Iterator[None]:
    """Turn any error into an `InputError` that starts with the file's name."""
    try:
        yield
    except MemoryError:
        raise InputError(f"{name}: there is not enough memory to read it") from None
    except HncsegError as error:
        raise InputError(f"{name}: {str(error).removeprefix(f'{name}: ')}") from error
    except Exception as error:  # decoders raise anything at all on a damaged file
        cause = getattr(error, "strerror", None) or f"damaged, cut short or unsupported ({error})"
        raise InputError(f"{name}: {' '.join(cause.split())}") from error
