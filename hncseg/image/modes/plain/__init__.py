"""Hochbaum's criteria on the plain pixel graph, by the chain or by the eigenvector."""
