"""What is read from an image file, whatever its format."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from hncseg.arrays import Array
from hncseg.errors import InputError
from hncseg.image.channels import names_for, stain_in
from hncseg.image.picture import Picture
from hncseg.io.units import PixelSize

type Chunk = tuple[bytes, bytes]  # of a PNG: its kind and its content
type ScanHeader = Any  # nibabel's Nifti1Header or Nifti2Header; nibabel is an extra


class Position(NamedTuple):
    """The slice and the time point of its file that a raster starts at, from 0."""

    z: int = 0
    t: int = 0


@dataclass(frozen=True, eq=False)
class Raster:
    """A picture or a volume as a viewer shows it, with what its outputs carry over.

    Attributes
    ----------
    pixels
        (height, width, channels) or (depth, height, width, channels), at the file's own depth.
    alpha
        The opacity of each pixel, not multiplied into `pixels`.
    profile
        The ICC profile that `pixels` are in.
    indices
        What a palette or white-is-zero image stores for each pixel.
    stored
        The file's own values, with channels last, if `pixels` are not those.
    colour_tags
        What a PNG says about its colours, other than a profile.
    scan
        The header of the NIfTI file that the raster is all or part of.
    stated_names
        An entry for each channel, if the file has channels and not colours.
    chosen, stain
        The channels or the stain that objects are to be found in, if not the whole picture.
    """

    pixels: Array
    alpha: Array | None = None
    profile: bytes | None = None
    pixel_size: PixelSize | None = None
    indices: Array | None = None
    stored: Array | None = None
    colour_tags: tuple[Chunk, ...] = ()
    position: Position = Position()  # noqa: RUF009 (immutable)
    scan: ScanHeader | None = None
    stated_names: tuple[str, ...] = ()
    chosen: tuple[int, ...] = ()
    stain: str | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of a mask of this raster."""
        return self.pixels.shape[:-1]

    @property
    def values(self) -> Array:
        """What is measured: the values in the file, whatever a viewer makes of them."""
        return self.pixels if self.stored is None else self.stored

    @property
    def channel_names(self) -> list[str]:
        """The name of each channel of the `values`."""
        return names_for(self.values.shape[-1], self.stated_names)

    @cached_property
    def picture(self) -> Picture:
        """The raster as the segmenter takes it."""
        return stain_in(self.shown, self.stain) if self.stain else self.shown

    @cached_property
    def shown(self) -> Picture:
        """The raster as an overlay shows it."""
        pixels = self.values.take(self.chosen, axis=-1) if self.chosen else self.pixels
        size, spacing = self.pixel_size, None
        if len(self.shape) == 3 and size and size.z and not size.z == size.y == size.x:
            spacing = (size.z, size.y, size.x)
        valid = None if self.alpha is None else self.alpha > 0
        if pixels.dtype.kind == "f":
            finite = np.asarray(np.isfinite(pixels).all(axis=-1))
            valid = finite if valid is None else valid & finite
        return Picture(pixels, None if valid is None or valid.all() else valid, spacing)

    def planes(self) -> list[Self]:
        """Return the slices of a volume, or the picture alone."""
        if len(self.shape) == 2:
            return [self]
        return [
            replace(
                self,
                position=self.position._replace(z=z),
                **{name: array[z] for name, array in self._arrays().items()},
            )
            for z in range(self.shape[0])
        ]

    @classmethod
    def stack(cls, planes: list[Self]) -> Self | None:
        """Return pictures as one volume, or None if they are not all of one size and kind."""
        arrays = [plane._arrays() for plane in planes]
        layouts = {tuple((k, a.shape, a.dtype) for k, a in each.items()) for each in arrays}
        if len(layouts) > 1 or len(planes[0].shape) > 2:
            return None
        stacked: dict[str, Any] = {k: np.stack([each[k] for each in arrays]) for k in arrays[0]}
        return replace(planes[0], **stacked)

    def _arrays(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}


def full_scale(samples: Array) -> int:
    """Return the value of white, and of full opacity, in an array's type."""
    return 1 if samples.dtype.kind == "f" else int(np.iinfo(samples.dtype).max)


def check_size(pixels: int, channels: int, max_megapixels: float) -> None:
    """Refuse what a header announces, before any of it is decoded. Four channels are a pixel."""
    megapixels = pixels * max(1, channels / 4) / 1e6
    if megapixels > max_megapixels:
        raise too_large(f"{megapixels:,.6g}", max_megapixels)
    if not pixels * channels:
        raise InputError("the image has no pixels")


def too_large(megapixels: str, limit: float) -> InputError:
    """Return the error for a file over the limit."""
    return InputError(
        f"it has {megapixels} megapixels and the limit is {limit:g}; raise it with --max-megapixels"
    )
