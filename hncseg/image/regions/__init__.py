"""Regions from scribbles, and their outlines at full size."""
