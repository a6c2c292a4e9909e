"""Each object on a background: its size, the foreground, and the splitting of clumps."""
