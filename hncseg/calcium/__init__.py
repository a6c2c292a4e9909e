"""Cells in a calcium-imaging movie, after HNCcorr (Spaen, Asín-Achá, Hochbaum and others)."""
