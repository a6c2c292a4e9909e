"""NIfTI in and out, through nibabel. A voxel's x, y, z are its indices i, j, k in the file."""

from hncseg.extras import require_extra

require_extra("nifti", "nibabel")
