"""Table rows to graphs, and the scikit-learn estimators built on them."""

from hncseg.extras import require_extra

require_extra("tables", "pandas", "sklearn")
