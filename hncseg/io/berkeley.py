"""The Berkeley Segmentation Dataset's truth: a MATLAB file with each person's regions."""

import zlib
from pathlib import Path

from scipy.io.matlab import MatReadError, loadmat

from hncseg.arrays import Array
from hncseg.errors import InputError

_FAULTS = (
    MatReadError,
    NotImplementedError,
    OSError,
    LookupError,
    TypeError,
    ValueError,
    zlib.error,
)


def read_berkeley_truth(path: Path) -> list[Array]:
    """Return a label image for each person."""
    try:
        people = loadmat(path, variable_names=["groundTruth"])["groundTruth"].ravel()
        first, *others = (person["Segmentation"].item().astype(int) for person in people)
    except _FAULTS as error:
        raise InputError(f"{path}: not a BSDS file of groundTruth{{k}}.Segmentation") from error
    return [first, *others]
