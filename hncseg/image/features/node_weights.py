"""The node weights q that a user can choose for the pixels."""

import numpy as np

from hncseg.arrays import Array, Floats
from hncseg.errors import InputError
from hncseg.graph import real_numbers
from hncseg.image.hints import size_text
from hncseg.image.picture import Picture

ENTROPY_WINDOW = 9
LUMA = (0.2125, 0.7154, 0.0721)


def pixel_weights(picture: Picture, choice: str | Array) -> Floats:
    """Return a weight a pixel: ``"uniform"``, ``"entropy"``, or an array that is checked."""
    if isinstance(choice, str):
        return local_entropy(picture) if choice == "entropy" else np.ones(picture.shape)
    given = np.asarray(choice)
    if given.shape not in (picture.shape, (*picture.shape, 1), (np.prod(picture.shape),)):
        raise InputError(
            f"the node weights are {size_text(given.shape)}, "
            f"but the image is {size_text(picture.shape)}"
        )
    given = given.reshape(picture.shape)
    given = given if picture.valid is None else np.where(picture.valid, given, 0)
    return real_numbers(given, "node weights", signed=False).reshape(picture.shape)


def local_entropy(picture: Picture) -> Floats:
    """Return the entropy, in bits, of 256 grey levels in a square window around each pixel."""
    from skimage.filters.rank import entropy

    tones = picture.tones()
    grey = tones @ LUMA if tones.shape[-1] == len(LUMA) else tones.mean(axis=-1)
    window = np.ones((1,) * (grey.ndim - 2) + (ENTROPY_WINDOW,) * 2, bool)
    return np.maximum(entropy(np.rint(255 * grey).astype(np.uint8), window, mask=picture.valid), 0)
