"""Which networks a model uses, and getting their files from Hugging Face or from a folder."""

import logging
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hncseg.errors import HncsegError
from hncseg.extras import require_extra

FILES = ("config.json", "model.safetensors")  # no pickle and no code is ever fetched


class Checkpoint(NamedTuple):
    """A repository on Hugging Face."""

    name: str
    revision: str | None = None


SAM = Checkpoint("facebook/sam2.1-hiera-tiny", "de431c4043854a71d8101e17995dfe596bf101a5")
DINO = Checkpoint("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056")


@cache
def folders_of(weights: str | None) -> tuple[Path, Path]:
    """Return the folders of SAM 2 and of DINOv2, which are downloaded if need be.

    A folder of `weights` may hold DINOv2 too, for a machine that cannot download.
    """
    require_extra("models", "torch", "transformers")
    if weights is None or not Path(weights).is_dir():
        return _fetched(SAM if weights in (None, SAM.name) else Checkpoint(weights)), _fetched(DINO)
    sam, dino = Path(weights), Path(weights, Path(DINO.name).name)
    return _checked(sam), _checked(dino) if dino.is_dir() else _fetched(DINO)


def _checked(folder: Path) -> Path:
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise HncsegError(f"the weights in {folder} lack {' and '.join(missing)}")
    return folder


def _fetched(checkpoint: Checkpoint) -> Path:
    from huggingface_hub import errors, hf_hub_download

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    name, revision = checkpoint
    try:
        paths = [hf_hub_download(name, file, revision=revision) for file in FILES]
    except errors.LocalEntryNotFoundError as error:
        raise HncsegError(
            f"{name} is not in the cache, and Hugging Face cannot be reached: "
            "connect once, or give a folder with --weights"
        ) from error
    except (errors.HFValidationError, errors.HfHubHTTPError) as error:
        raise HncsegError(
            f"{name} is not a folder, and Hugging Face offers no {' and '.join(FILES)} by that name"
        ) from error
    except Exception as error:  # a full disk, or any of the ways in which a download breaks off
        raise HncsegError(f"{name} could not be downloaded: {error}".splitlines()[0]) from error
    return Path(paths[0]).parent
