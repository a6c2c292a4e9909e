"""One OME data set in several files."""

import numpy as np
import pytest
import tifffile

from hncseg.errors import InputError
from hncseg.io.images import files_of_set, read_image, read_images
from hncseg.io.units import PixelSize
from tests.pictures import hncseg, photo, save

SLICES = np.arange(3 * 8 * 20, dtype=np.uint16).reshape(3, 8, 20)
NAMES = [f"z{z}.ome.tif" for z in range(3)]


def ome(uuid, body):
    schema = "http://www.openmicroscopy.org/Schemas/OME/2016-06"
    return f'<?xml version="1.0"?><OME xmlns="{schema}" UUID="urn:uuid:{uuid}">{body}</OME>'


def write_set(folder, holder=None):
    """A slice a file. The XML is in each of them, or else only in the file `holder`."""
    planes = "".join(
        f'<TiffData FirstZ="{z}" IFD="0"><UUID FileName="{name}">urn:uuid:{z}</UUID></TiffData>'
        for z, name in enumerate(NAMES)
    )
    image = (
        '<Image ID="Image:0"><Pixels ID="Pixels:0" DimensionOrder="XYZCT" Type="uint16" SizeX="20" '
        f'SizeY="8" SizeZ="3" SizeC="1" SizeT="1" PhysicalSizeX="0.5" PhysicalSizeZ="2">{planes}'
        "</Pixels></Image>"
    )
    for z, name in enumerate(NAMES):
        body = image if holder in (None, name) else f'<BinaryOnly MetadataFile="{holder}"/>'
        tifffile.imwrite(folder / name, SLICES[z], description=ome(z, body), metadata=None)
    if holder not in (None, *NAMES):
        (folder / holder).write_text(ome("companion", image))
    return sorted(folder.iterdir(), key=lambda path: (path.suffix != ".tif", path))


@pytest.mark.parametrize("holder", [None, NAMES[1], "a.companion.ome"])
@pytest.mark.parametrize("name", NAMES)
def test_any_file_gives_the_whole_set(tmp_path, holder, name):
    assert write_set(tmp_path, holder) == files_of_set(tmp_path / name)
    raster = read_image(tmp_path / name)
    assert np.array_equal(raster.pixels[..., 0], SLICES)
    assert raster.pixel_size == PixelSize(0.5, 0.5, 2, "um")


@pytest.mark.parametrize("holder", [None, NAMES[0]])
def test_a_missing_file_is_named(tmp_path, holder):
    first, second, _ = write_set(tmp_path, holder)
    first.unlink()
    assert files_of_set(second)[0] == second
    with pytest.raises(InputError, match=r"z1\.ome\.tif: z0\.ome\.tif, a file of .* is missing\Z"):
        read_images(second)


def test_a_file_that_is_cut_short_is_named(tmp_path):
    first, _, last = write_set(tmp_path)
    last.write_bytes(last.read_bytes()[:-99])
    with pytest.raises(InputError, match=r"z2\.ome\.tif, of its OME data set: .*cut short"):
        read_images(first)


def test_a_set_cannot_come_through_a_pipe(tmp_path):
    with pytest.raises(InputError, match="give it by name"):
        read_images(write_set(tmp_path)[0].read_bytes())


def test_any_other_file_is_alone(tmp_path):
    tifffile.imwrite(tmp_path / "whole.ome.tif", SLICES, metadata={"axes": "ZYX"})
    tifffile.imwrite(tmp_path / "plain.tif", photo())
    (tmp_path / "damaged.tif").write_bytes(b"II*\0\xff")
    save(tmp_path / "photo.jpg")
    for path in [*tmp_path.iterdir(), tmp_path / "absent", tmp_path]:
        assert files_of_set(path) == [path]


@pytest.mark.parametrize("holder", [None, "a.companion.ome"])
def test_a_folder_with_one_set_gives_one_result(tmp_path, holder):
    (folder := tmp_path / "set").mkdir()
    write_set(folder, holder)
    run = hncseg("segment", folder, "-o", tmp_path / "out", "--save", "mask", "--json")
    assert list(run.statuses.values()) == ["ok", "skipped", "skipped"]
    assert tifffile.imread(run.records[0]["outputs"]["mask"]).shape == SLICES.shape
