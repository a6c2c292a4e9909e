"""Table rows to graphs, and the scikit-learn estimators built on them."""
