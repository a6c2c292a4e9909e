"""What is measured of a picture on a working grid, before any hint has a say."""
