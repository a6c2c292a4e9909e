"""What OME's XML says: which files make a data set, and each image's voxels and channels."""

import math
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import tifffile

from hncseg.io.units import PixelSize, convert, unit_name


class DataSet(NamedTuple):
    """The files of an OME data set.

    Attributes
    ----------
    files
        The TIFFs in order of name, whether or not they exist, and then any companion.
    entry
        The TIFF to open, from which tifffile finds the others.
    companion
        The file that holds the XML, if no TIFF does.
    """

    files: list[Path]
    entry: Path
    companion: Path | None = None


def data_set(tiff: tifffile.TiffFile, path: Path) -> DataSet:
    """Return the data set of the TIFF that is open from `path`; an ordinary one is alone in it."""
    root = _parse(tiff.ome_metadata)
    pointer = root.find("{*}BinaryOnly")
    if pointer is None:
        return DataSet(_members(root, path), path)
    holder = path.parent / pointer.attrib["MetadataFile"]
    if not holder.is_file():
        return DataSet([path, holder], path)
    if holder.name.lower().endswith((".ome", ".xml")):
        whole = DataSet([*_members(_parse(holder.read_bytes()), path), holder], path, holder)
    else:
        with tifffile.TiffFile(holder) as master:
            whole = DataSet(_members(_parse(master.ome_metadata), holder), holder)
    return whole if path in whole.files else DataSet([path], path)


def voxel_sizes(xml: str | None) -> list[PixelSize | None]:
    """Return the size in microns for each image that has pages, which tifffile makes a series."""
    sizes: list[PixelSize | None] = []
    for pixels in _parse(xml).iterfind(".//{*}Pixels[{*}TiffData]"):
        x, y, z = (_microns(pixels, f"PhysicalSize{axis}") for axis in "XYZ")
        sizes.append(PixelSize(x, y or x, z, "um") if x else None)
    return sizes


def channel_names(xml: str | None) -> list[tuple[str, ...]]:
    """Return those of each image that has pages."""
    images = _parse(xml).iterfind(".//{*}Pixels[{*}TiffData]")
    return [
        tuple(c.get("Name") or c.get("Fluor", "") for c in i.iterfind("{*}Channel")) for i in images
    ]


def _microns(pixels: ElementTree.Element, key: str) -> float | None:
    length, unit = abs(float(pixels.get(key, 0))), unit_name(pixels.get(f"{key}Unit", "um"))
    return convert(length, unit, "um") if 0 < length < math.inf else None


def _members(root: ElementTree.Element, path: Path) -> list[Path]:
    """The file at `path` is known by its UUID, so it may have been renamed."""
    names = {each.text: each.get("FileName", "") for each in root.iterfind(".//{*}UUID")}
    if len(names) < 2:
        return [path]
    own = root.get("UUID")
    return sorted({path if uuid == own else path.parent / name for uuid, name in names.items()})


def _parse(xml: str | bytes | None) -> ElementTree.Element:
    return ElementTree.fromstring(xml or "<OME/>")
