"""The criterion ``object``: node costs from the hints and the colours, then a parametric cut."""

from hncseg.image.object.finder import ObjectFinder, find_object

__all__ = ["ObjectFinder", "find_object"]
