"""Where a scan's voxels lie, and putting another file's voxels in the same order."""

from itertools import product

import numpy as np
from nibabel import affines, orientations

from hncseg.arrays import Array
from hncseg.errors import InputError
from hncseg.io.raster import ScanHeader
from hncseg.io.units import METRES, PixelSize

UNIT_BITS = 0b111  # of xyzt_units; the others are for time
UNITS = {1: "m", 2: "mm", 3: "um"}
TOLERANCE = 0.1  # voxels: far more than a header's rounding, and too little to move a mark
RESAMPLE = "resample it onto the scan's grid"


def voxel_size(header: ScanHeader) -> PixelSize | None:
    """Return the size of a voxel. Viewers take millimetres if the file names no unit."""
    # By way of text, so that single precision's 0.7 is not 0.699999988.
    x, y, z = (float(str(step)) for step in header["pixdim"][1:4])
    if not np.isfinite([x, y, z]).all():
        return None
    return PixelSize(x, y, z, _unit(header))


def spatial_shape(header: ScanHeader) -> tuple[int, ...]:
    """Return the number of voxels along x, y and z."""
    return (*header.get_data_shape(), 1, 1)[:3]


def laid_onto(voxels: Array, header: ScanHeader, scan: ScanHeader) -> Array:
    """Flip and exchange the first three axes so that each voxel has the index of the scan's there.

    A file that does not say where it lies is taken as it is.
    """
    own, targets = _affines(header), _affines(scan)
    if not own or not targets:
        return voxels
    faults = []
    # A viewer gives what is drawn in it the one form that it used of the scan's two.
    for target in targets:
        to_scan = np.linalg.solve(target, own[0])
        turn = orientations.io_orientation(to_scan)
        turned = orientations.apply_orientation(voxels, turn)
        rest = to_scan @ orientations.inv_ornt_aff(turn, voxels.shape)
        if not (fault := _misfit(rest, turned.shape[:3], spatial_shape(scan))):
            return turned
        faults.append(fault)
    raise InputError(f"it does not lie on the scan: {faults[0]}; {RESAMPLE}")


def _misfit(to_scan: Array, shape: tuple[int, ...], scan_shape: tuple[int, ...]) -> str | None:
    """Say how a grid differs from the scan's, given the map from its indices to the scan's."""
    if shape != scan_shape:
        own, wanted = ("×".join(map(str, sides)) for sides in (shape, scan_shape))
        return f"it has {own} voxels and the scan {wanted}"
    corners = np.array(list(product(*((0, side - 1) for side in shape))))
    moves = affines.apply_affine(to_scan, corners) - corners
    if np.abs(moves).max() <= TOLERANCE:
        return None
    if np.ptp(moves, axis=0).max() <= TOLERANCE:
        return f"it is shifted by {np.linalg.norm(moves[0]):.3g} voxels"
    is_scaled = not np.allclose(affines.voxel_sizes(to_scan), 1, atol=1e-3)
    return "its voxels are of another size" if is_scaled else "it is tilted against it"


def _affines(header: ScanHeader) -> list[Array]:
    """Return the maps from indices to metres that the header gives, the preferred one first."""
    forms = (header.get_sform(coded=True)[0], header.get_qform(coded=True)[0])
    to_metres = np.diag([*[METRES[_unit(header)]] * 3, 1])
    return [to_metres @ form for form in forms if form is not None and np.linalg.det(form)]


def _unit(header: ScanHeader) -> str:
    return UNITS.get(int(header["xyzt_units"]) & UNIT_BITS, "mm")
