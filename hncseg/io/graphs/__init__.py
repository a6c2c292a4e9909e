"""Graph files: edge lists, Matrix Market, SciPy's .npz and DIMACS, and weights for their nodes."""
