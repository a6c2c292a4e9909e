from .errors import HncsegError as HncsegError
from .errors import InputError as InputError
from .graph import Graph as Graph
from .image.similarity import pixel_graph as pixel_graph

__version__: str
