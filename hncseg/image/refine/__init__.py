"""The way up from the working grid to full size."""
