"""A picture as several regions: cues, superpixels, recursive cuts, and outlines at full size."""
