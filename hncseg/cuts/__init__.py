"""Cuts of any graph: the chain, the criteria that choose from it, and the spectral method."""
