"""SAM 2: a picture is encoded once, and then answers each prompt with four masks."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import Sam2Config, Sam2Model

from hncseg.arrays import Array, Floats
from hncseg.errors import HncsegError
from hncseg.image.features.networks.loading import as_input, loaded, reading
from hncseg.image.remembering import Latest

ANSWERS = 4  # masks for each prompt
REMEMBERED = 40  # answers, of up to a megabyte each
STRIDES = (4, 8, 16)  # of the encoder's maps, in pixels of its input


class Masks(NamedTuple):
    """Log odds on a square grid, and the IoU that the network expects of each mask.

    The first is its answer to a clear prompt; the others are a vague prompt's three readings.
    """

    odds: Floats
    scores: Floats


@dataclass(frozen=True, eq=False)
class Encoding:
    """What the encoder made of one picture."""

    network: Any
    maps: list[Any]
    _answers: Latest[object, Masks] = field(default_factory=lambda: Latest(REMEMBERED))

    def masks(
        self, inside: Floats, outside: Floats, box: Floats | None, earlier: Floats | None = None
    ) -> Masks:
        """Answer points on and off the object, and a box's corners: rows of (y, x) from 0 to 1.

        With the log odds of an `earlier` mask, the answer is a correction of that. Answers are
        remembered, since a further click asks all the earlier questions again.
        """
        prompt = inside, outside, box, earlier
        key = tuple(None if each is None else each.tobytes() for each in prompt)
        return self._answers.get(key, lambda: self._decoded(*prompt))

    def _decoded(
        self, inside: Floats, outside: Floats, box: Floats | None, earlier: Floats | None
    ) -> Masks:
        network, (*fine, coarse) = self.network, self.maps

        def placed(points: Floats) -> Any:
            pixels = points[:, ::-1] * network.prompt_encoder.input_image_size - 0.5
            return torch.tensor(pixels[None, None], dtype=torch.float32, device=coarse.device)

        sides = [1] * len(inside) + [0] * len(outside)
        sparse, dense = network.prompt_encoder(
            placed(np.concatenate([inside, outside])) if sides else None,
            torch.tensor([[sides]], dtype=torch.int64, device=coarse.device),
            None if box is None else placed(box).flatten(2),
            None if earlier is None else torch.tensor(earlier[None, None], device=coarse.device),
        )
        positions = network.get_image_wide_positional_embeddings()
        odds, scores, *_ = network.mask_decoder(coarse, positions, sparse, dense, False, fine)
        return Masks(odds[0, 0].cpu().numpy(), scores[0, 0].cpu().numpy())


def encode(rgb: Array, folder: Path, device: str) -> Encoding:
    """Encode a square picture, whose side is a multiple of 32."""
    network = _network(folder, len(rgb), device)
    return Encoding(network, network.get_image_embeddings(as_input(rgb, device)))


@lru_cache(2)
def _network(folder: Path, side: int, device: str) -> Any:
    with reading(folder):
        settings, _ = Sam2Config.get_config_dict(folder)
        if not str(settings.get("model_type")).startswith("sam2"):
            raise HncsegError(f"the weights in {folder} are not those of SAM 2")
        config: Any = Sam2Config.from_dict(settings)
        config.prompt_encoder_config.image_size = side
        config.vision_config.backbone_feature_sizes = [[side // k] * 2 for k in STRIDES]
        network = loaded(Sam2Model, folder, device, config=config)
    # The decoder computes all four masks, and would pass on only its own choice among them.
    network.mask_decoder.dynamic_multimask_via_stability = True
    network.mask_decoder._dynamic_multimask_via_stability = lambda *all_four: all_four
    return network
