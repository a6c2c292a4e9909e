"""Each mode's costs, graph and rule for reading a chain."""
