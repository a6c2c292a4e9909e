"""Pixels to graphs, and cuts back to masks."""
