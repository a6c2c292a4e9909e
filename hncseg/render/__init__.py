"""Pictures of results: overlays in NumPy, figures in Matplotlib."""
