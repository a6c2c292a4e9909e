"""Image segmentation and classification with Hochbaum's normalized cut."""

import lazy_loader

__version__ = "0.1.0"

# The public names are listed in __init__.pyi and load on first use, so that the command line
# starts without NumPy and no command pays for another's libraries.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
