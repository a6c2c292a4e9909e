"""Movies that are read a few frames at a time, from one file or from many in a row.

TIFF and .npy are streamed. Other formats, and pipes, are decoded whole.
"""

import io
import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Self

import numpy as np
import tifffile

from hncseg.arrays import Array
from hncseg.errors import InputError
from hncseg.io.faults import naming_faults
from hncseg.io.formats import Format, format_of
from hncseg.io.images import read_images
from hncseg.io.photos import swaps, upright
from hncseg.io.raster import check_size
from hncseg.io.tiff_calibration import pixel_sizes
from hncseg.io.tiff_layout import CHANNEL_AXES, check_whole, tiff_parts
from hncseg.io.units import PixelSize
from hncseg.options import MAX_MEGAPIXELS

FRAMES_COUNTED = 100  # toward the limit on a file's pixels: the fewest that a search holds


class Choice(NamedTuple):
    """Which channel and which focal plane to read, from 0. None if there should be only one."""

    channel: int | None = None
    plane: int | None = None


class Pages(NamedTuple):
    """A file's pages as a grid with tifffile's axis letters, and how to get one by its number.

    A page is (height, width, samples).
    """

    axes: str
    shape: tuple[int, ...]
    page_shape: tuple[int, ...]
    read: Callable[[int], Array]
    pixel_size: PixelSize | None = None


class MovieFiles:
    """The frames of named files, one file after another. Slice it like an array.

    Attributes
    ----------
    shape
        (frames, height, width).
    pixel_size
        What the first file says.
    """

    def __init__(
        self,
        files: Sequence[tuple[str, Path | bytes]],
        choice: Choice = Choice(),  # noqa: B008 (immutable)
        max_megapixels: float = MAX_MEGAPIXELS,
    ) -> None:
        self._files, self._choice, self._limit = files, choice, max_megapixels
        self._handles, self._opened = ExitStack(), -1
        self._starts = [0]
        try:
            self._open(0)
            self.pixel_size, frame_shape = self._pages.pixel_size, self._pages.page_shape[:2]
            for number, (name, _) in enumerate(files):
                self._open(number)
                if self._pages.page_shape[:2] != frame_shape:
                    raise InputError(f"{name}: its frames are not the size of {files[0][0]}'s")
                self._starts.append(self._starts[-1] + len(self._numbers))
        except BaseException:
            self._handles.close()
            raise
        self.shape = (self._starts[-1], *frame_shape)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._handles.close()

    def __getitem__(self, frames: slice) -> Array:
        return np.stack([self._frame(number) for number in range(self.shape[0])[frames]])

    def _frame(self, number: int) -> Array:
        if not self._starts[self._opened] <= number < self._starts[self._opened + 1]:
            self._open(int(np.searchsorted(self._starts, number, side="right")) - 1)
        with naming_faults(self._files[self._opened][0]):
            page = self._pages.read(int(self._numbers[number - self._starts[self._opened]]))
            if self._sample is None and page.shape[-1] > 1 and np.ptp(page[..., :3], -1).any():
                raise _choose("channel", page.shape[-1])
            return page[..., self._sample or 0]

    def _open(self, number: int) -> None:
        """Keep one file open, since a recording can have more than a process may."""
        if number != self._opened:
            self._handles.close()
            name, source = self._files[number]
            with naming_faults(name):
                self._pages = _open_pages(name, source, self._handles, self._limit)
                height, width, samples = self._pages.page_shape
                check_size(height * width * FRAMES_COUNTED, samples, self._limit)
                self._numbers, self._sample = _select(self._pages, self._choice)
            self._opened = number


def _select(pages: Pages, choice: Choice) -> tuple[Array, int | None]:
    """Return the page of each frame, and the sample to take from it; None if they should agree."""
    numbers = np.arange(math.prod(pages.shape)).reshape(pages.shape).squeeze()
    axes = [axis for axis, size in zip(pages.axes, pages.shape, strict=True) if size > 1]
    channels = [i for i, axis in enumerate(axes) if axis in CHANNEL_AXES]
    # ImageJ calls the only axis of a plain stack slices or channels; in a movie it is time.
    others = [i for i in range(len(axes)) if i not in channels] or channels[:1]
    time = [axes.index("T")] if "T" in axes else others[:1]
    groups = time, [i for i in others if i not in time], [i for i in channels if i not in time]
    sizes = [math.prod(numbers.shape[i] for i in group) for group in groups]
    numbers = numbers.transpose([i for group in groups for i in group]).reshape(sizes)
    numbers = numbers[:, _chosen("plane", choice.plane, sizes[1])]
    if sizes[2] > 1:
        return numbers[:, _chosen("channel", choice.channel, sizes[2])], None
    if choice.channel is None:
        return numbers[:, 0], None
    return numbers[:, 0], _chosen("channel", choice.channel, pages.page_shape[-1])


def _chosen(what: str, number: int | None, count: int) -> int:
    if number is None and count > 1:
        raise _choose(what, count)
    if (number or 0) >= count:
        raise InputError(f"there is no {what} {number}; the last is {count - 1}")
    return number or 0


def _choose(what: str, count: int) -> InputError:
    return InputError(f"it has {count} {what}s; choose one with --{what}, from 0")


def _open_pages(name: str, source: Path | bytes, handles: ExitStack, limit: float) -> Pages:
    if isinstance(source, Path) and not source.is_file():  # a pipe can be read only once
        source = source.read_bytes()
    file: BinaryIO = io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")
    form = format_of(handles.enter_context(file))
    if form is Format.TIFF:
        # Only this file's pages: of an OME series, the others are joined by naming them.
        return _tiff_pages(handles.enter_context(tifffile.TiffFile(file, _multifile=False)))
    if form is Format.NPY:
        if isinstance(source, Path):
            # A map of its own for each page, so that what has been read leaves memory again.
            return _array_pages(lambda: np.lib.format.open_memmap(source, "r"))
        array = np.load(file)
    else:
        array = np.stack([r.pixels for r in read_images(source, max_megapixels=limit, name=name)])
    return _array_pages(lambda: array)


def _array_pages(load: Callable[[], Array]) -> Pages:
    """Take (frames, [planes,] height, width[, up to four channels])."""
    shape = load().shape
    if len(shape) < 2:
        raise InputError(f"an array of shape {shape} is no movie")
    shape = shape if len(shape) > 3 and shape[-1] <= 4 else (*shape, 1)
    grid, page_shape = shape[:-3], shape[-3:]

    def read(number: int) -> Array:
        return np.array(load()[np.unravel_index(number, grid) if grid else ()]).reshape(page_shape)

    return Pages("T".ljust(len(grid), "Z")[: len(grid)], grid, page_shape, read)


def _tiff_pages(tiff: tifffile.TiffFile) -> Pages:
    check_whole(tiff)
    parts = tiff_parts(tiff)
    first, key = parts[0], parts[0].keyframe
    if len({(part.shape[part.axes[0] != "Y" :], part.keyframe.shape) for part in parts}) > 1:
        raise InputError("its pages are not all of one size")
    counts = [part.size // key.size for part in parts]
    starts, orientation = np.cumsum([0, *counts]), key.tags.valueof("Orientation", 1)

    def read(number: int) -> Array:
        at = int(np.searchsorted(starts, number, side="right")) - 1
        stored = _read_page(parts[at], number - int(starts[at])).reshape(key.shaped)
        samples = np.moveaxis(stored, 0, -1).reshape(key.imagelength, key.imagewidth, -1)
        return upright(samples, orientation)

    n_axes = max(k for k in range(first.ndim) if math.prod(first.shape[:k]) <= counts[0])
    axes, shape = first.axes[:n_axes], first.shape[:n_axes]
    if len(parts) > 1:  # frames, or runs of them, that were appended as they came
        if getattr(first, "kind", "") == "ome":
            raise InputError(f"it holds {len(parts)} recordings; save each as a file of its own")
        axes, shape = "T" + axes[1:], (int(starts[-1]) // math.prod(shape[1:]), *shape[1:])
    sides = (key.imagelength, key.imagewidth)[:: -1 if swaps(orientation) else 1]
    page_shape = (*sides, key.size // math.prod(sides))
    return Pages(axes, shape, page_shape, read, pixel_sizes(tiff, [first])[0])


def _read_page(part: Any, number: int) -> Array:
    if not hasattr(part, "levels"):  # a page by itself, not a series
        return part.asarray(maxworkers=1)
    if part.dataoffset is None:
        return part[number].asarray(maxworkers=1)
    # ImageJ lists only the first page of a large stack.
    key, tiff = part.keyframe, part.parent
    offset, dtype = part.dataoffset + number * key.nbytes, tiff.byteorder + part.dtype.char
    return tiff.filehandle.read_array(dtype, key.size, offset)
