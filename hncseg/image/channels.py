"""Choosing what objects are found in: some of a picture's channels, or one stain of a slide."""

from collections.abc import Sequence
from copy import replace

import numpy as np

from hncseg.errors import InputError
from hncseg.image.picture import SLAB, Picture, shares_of_white
from hncseg.options import STAINS

# An absorbance below this, as a natural log, is what the other stains leave in one that may be
# absent. Hematoxylin is in every nucleus.
FAINTEST_STAIN = 0.15


def channel_numbers(wanted: Sequence[int | str], names: Sequence[str]) -> tuple[int, ...]:
    """Return the places of some channels, each given by its number from 1 or by its name."""
    known = {name.casefold(): place for place, name in enumerate(names)}
    known |= {str(place + 1): place for place in range(len(names))}
    for channel in wanted:
        if str(channel).strip().casefold() not in known:
            raise InputError(f"it has no channel {channel}; its channels are {listed(names)}")
    return tuple(dict.fromkeys(known[str(each).strip().casefold()] for each in wanted))


def names_for(count: int, stated: Sequence[str] = ()) -> list[str]:
    """Return each channel's stated name, or its number where that is missing or not its own."""
    numbers = [str(place + 1) for place in range(count)]
    names = [name.strip() for name in stated] if len(stated) == count else numbers
    taken = [name.casefold() for name in (*names, *numbers)]
    pairs = zip(names, numbers, strict=True)
    return [name if name and taken.count(name.casefold()) == 1 else k for name, k in pairs]


def listed(names: Sequence[str]) -> str:
    """Word channels as "1 DAPI, 2 GFP"."""
    return ", ".join(name if name == str(k) else f"{k} {name}" for k, name in enumerate(names, 1))


def stain_in(picture: Picture, stain: str) -> Picture:
    """Return how much of a stain each pixel holds, by Ruifrok and Johnston's deconvolution."""
    from skimage.color import hed_from_rgb

    if (count := picture.pixels.shape[-1]) != 3:
        raise InputError(f"--stain needs red, green and blue, and it has {count} channels")
    rows, weights = picture.pixels.reshape(-1, 3), hed_from_rgb[:, STAINS.index(stain)]
    # The lamp is the brightest that there is, which also undoes its tint and the file's scale.
    lamp = shares_of_white(np.nanmax(rows[:: 1 + len(rows) // SLAB], axis=0)).clip(1e-6)
    amounts = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), SLAB):
        passed = shares_of_white(rows[start : start + SLAB]) / lamp
        amounts[start : start + SLAB] = -np.log(passed.clip(1 / 255)) @ weights
    floor = -np.inf if stain == STAINS[0] else FAINTEST_STAIN
    return replace(picture, pixels=amounts.clip(floor).reshape(*picture.shape, 1))
