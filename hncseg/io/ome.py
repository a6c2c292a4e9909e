"""What OME's XML says: which files make a data set, and the size of each image's voxels."""

from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import tifffile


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
        return DataSet([*_members(_parse(holder.read_bytes()), path), holder], path, holder)
    with tifffile.TiffFile(holder) as master:
        return DataSet(_members(_parse(master.ome_metadata), holder), holder)


def _members(root: ElementTree.Element, path: Path) -> list[Path]:
    """The file at `path` is known by its UUID, so it may have been renamed."""
    names = {each.text: each.get("FileName", "") for each in root.iterfind(".//{*}UUID")}
    if len(names) < 2:
        return [path]
    own = root.get("UUID")
    return sorted({path if uuid == own else path.parent / name for uuid, name in names.items()})


def _parse(xml: str | bytes | None) -> ElementTree.Element:
    return ElementTree.fromstring(xml or "<OME/>")
