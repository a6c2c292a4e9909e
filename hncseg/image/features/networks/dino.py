"""DINOv2: a vector for each patch of a picture, and one for the whole."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from transformers import Dinov2Model

from hncseg.arrays import Array, Floats
from hncseg.image.features.networks.loading import as_input, loaded, reading


def tokens_of(rgb: Array, folder: Path, device: str) -> Floats:
    """Return the class token and then each patch's, for sides that are multiples of 14."""
    return _network(folder, device)(as_input(rgb, device)).last_hidden_state[0].cpu().numpy()


@lru_cache(1)
def _network(folder: Path, device: str) -> Any:
    with reading(folder):
        return loaded(Dinov2Model, folder, device)
