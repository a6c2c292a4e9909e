"""From a folder to a network on a device, and from pixels to its input."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers.utils import logging

from hncseg.arrays import Array
from hncseg.errors import HncsegError, OptionError

# ImageNet's, with which both networks were trained.
MEANS, SPREADS = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32) * 255


def device_named(name: str | None) -> str:
    """Return the device, by default the best that is present."""
    present = {"cuda": torch.cuda.is_available, "mps": torch.mps.is_available, "cpu": lambda: True}
    if name is not None and not present[name]():
        raise OptionError(f"torch finds no {name} device here; try --device cpu")
    return name or next(each for each, is_present in present.items() if is_present())


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Silence transformers for a while, and tell of its faults in one line."""
    verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity(logging.CRITICAL)
    logging.disable_progress_bar()
    try:
        yield
    except HncsegError:
        raise
    except Exception as error:  # damaged or foreign files fail in many ways
        cause = str(error).partition("\n")[0]
        raise HncsegError(f"the weights in {folder} cannot be loaded: {cause}") from error
    finally:
        logging.set_verbosity(verbosity)
        if has_bars:
            logging.enable_progress_bar()


def loaded(kind: Any, folder: Path, device: str, **settings: Any) -> Any:
    """Load a network whole. transformers itself would fill any gap with random numbers."""
    network, report = kind.from_pretrained(
        folder, use_safetensors=True, output_loading_info=True, dtype=torch.float32, **settings
    )
    if report["missing_keys"]:
        raise HncsegError(f"the weights in {folder} are not those of a {kind.__name__}")
    return network.to(device).requires_grad_(False)  # so that no run keeps its steps


def as_input(rgb: Array, device: Any) -> Any:
    """Return a batch of one picture, from its bytes."""
    return torch.from_numpy((rgb - MEANS) / SPREADS).permute(2, 0, 1)[None].to(device)
