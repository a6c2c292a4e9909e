"""Telling the images that hncseg wrote from the user's own, so that only they are replaced."""

from pathlib import Path

SIGNATURE = "hncseg"  # the "Software" field of every image written


def is_ours(path: Path) -> bool:
    """Tell whether hncseg wrote this image."""
    from hncseg.io.images import read_fields

    return read_fields(path).get("Software") == SIGNATURE


def is_foreign_image(path: Path) -> bool:
    """Tell whether a PNG or TIFF that hncseg did not write has this name."""
    try:
        return path.suffix in (".png", ".tif") and path.is_file() and not is_ours(path)
    except OSError:
        return False
