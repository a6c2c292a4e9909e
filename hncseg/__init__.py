"""Image segmentation and classification with Hochbaum's normalized cut."""

from importlib.util import find_spec

import lazy_loader

__version__ = "0.2.0"

# The public names are listed in __init__.pyi and load on first use, so that the command line
# starts without NumPy and no command pays for another's libraries.
__getattr__, _, __all__ = lazy_loader.attach_stub(__name__, __file__)

if not find_spec("sklearn"):  # help(hncseg) and `import *` load every name that is listed
    __all__ = sorted(set(__all__) - {"SNC", "KSNC", "HNCClustering", "SparseGrid", "row_graph"})


def __dir__() -> list[str]:
    return list(__all__)
