from .cuts.chain import Chain as Chain
from .cuts.criteria import Cut as Cut
from .cuts.solve import minimum_cut as minimum_cut
from .cuts.solve import parametric_cut as parametric_cut
from .errors import HncsegError as HncsegError
from .errors import InputError as InputError
from .graph import Graph as Graph
from .image.similarity import pixel_graph as pixel_graph

__version__: str
