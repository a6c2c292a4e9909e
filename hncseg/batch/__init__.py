"""Many inputs: finding them, naming their outputs, and running them side by side."""
