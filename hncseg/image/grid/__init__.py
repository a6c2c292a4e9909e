"""The working grid: where the picture is, the way down to cells, and the edges between them."""
