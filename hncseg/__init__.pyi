from .api import Examples as Examples
from .api import pixel_graph as pixel_graph
from .api import region_hierarchy as region_hierarchy
from .api import segment as segment
from .calcium.find import Cells as Cells
from .calcium.find import find_cells as find_cells
from .cuts.chain import Chain as Chain
from .cuts.criteria import Cut as Cut
from .cuts.hierarchy import Hierarchy as Hierarchy
from .cuts.hierarchy import recursive_cuts as recursive_cuts
from .cuts.proposals import best_split as best_split
from .cuts.solve import best_cut as best_cut
from .cuts.solve import minimum_cut as minimum_cut
from .cuts.solve import parametric_cut as parametric_cut
from .cuts.spectral import fiedler as fiedler
from .cuts.spectral import spectral_cut as spectral_cut
from .errors import ConvergenceError as ConvergenceError
from .errors import HncsegError as HncsegError
from .errors import InputError as InputError
from .graph import Graph as Graph
from .image.result import Segmentation as Segmentation
from .learn.classifiers import KSNC as KSNC
from .learn.classifiers import SNC as SNC
from .learn.clustering import HNCClustering as HNCClustering
from .learn.clustering import row_graph as row_graph
from .learn.sparse import SparseGrid as SparseGrid

__version__: str
