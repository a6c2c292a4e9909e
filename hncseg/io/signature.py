"""Telling the images that hncseg wrote from the user's own, so that only they are replaced.

This module loads no NumPy until a file is looked at.
"""

import re
from pathlib import Path

SIGNATURE = "hncseg"  # the "Software" field of every image written
# Every format has a description, and the version is part of it.
VERSION_KEY, RESULTS_VERSION = "hncseg_format", 2
VERSION_MARK = f"{VERSION_KEY}={RESULTS_VERSION}"


def results_version(path: Path) -> int | None:
    """Return the version of the results that an image is one of; None if hncseg did not sign it.

    Version 1 has the signature alone. Only the file's header is read.
    """
    from hncseg.io.images import read_fields

    fields = read_fields(path)
    if fields.get("Software") != SIGNATURE:
        return None
    version = re.search(rf"{VERSION_KEY}\W+(\d+)", fields.get("Description", ""))
    return int(version[1]) if version else 1
