"""The criterion ``object``: odds from the hints and the colours, then parametric cuts.

`survey` shrinks a window of the picture to a working grid, and `patches` groups its blocks.
`priors` turn the hints into odds for each patch, which `extent` improves with the chain and
`palette` takes down to blocks; a picture of many objects takes its odds from `field` instead.
`draft` cuts the working grid by those odds, and `outline` carries the result to full size.
`finder` runs them in turn.
"""

from hncseg.image.object.draft import BETA_RANGE, Draft
from hncseg.image.object.finder import ObjectFinder, find_object

__all__ = ["BETA_RANGE", "Draft", "ObjectFinder", "find_object"]
