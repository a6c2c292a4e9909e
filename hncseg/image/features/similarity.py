"""How alike neighbouring pixels are: the weights of the plain pixel graph."""

from dataclasses import replace

import numpy as np

from hncseg.arrays import Floats
from hncseg.graph import Graph
from hncseg.image.features.given import features_on
from hncseg.image.grid.lattice import Lattice
from hncseg.image.picture import Picture, is_grey
from hncseg.options import GraphOptions


def plain_graph(picture: Picture, options: GraphOptions) -> Graph:
    """Return the similarity graph whose nodes are the picture's valid pixels, in order."""
    grid = Lattice.build(
        picture.shape, options.neighbors, spacing=picture.spacing, keep=picture.valid
    )
    features = pixel_features(picture, options)
    features = features.reshape(-1, features.shape[-1])
    if picture.valid is not None:
        features = features[picture.valid.ravel()]
    return grid.graph(similarities(grid.squared_steps(features), options))


def pixel_features(picture: Picture, options: GraphOptions) -> Floats:
    """Return f, the values that similarity compares, with channels on the last axis."""
    if options.features is not None:
        picture = Picture(features_on(options.features, picture.shape), picture.valid)
    elif is_grey(picture.pixels):
        picture = replace(picture, pixels=picture.pixels[..., :1])
    if options.alpha is None:
        return picture.tones()
    low, high = picture.extremes
    return (picture.pixels.astype(np.float64) - low) / ((high - low) or 1)


def similarities(
    squared_steps: Floats, options: GraphOptions, typical: float | None = None
) -> Floats:
    """Turn squared feature distances into similarities from 0 to 1.

    Without α, steps are measured against the `typical` one, which is by default their mean.
    """
    gaussian = options.similarity == "gaussian"
    steps = squared_steps if gaussian else np.sqrt(squared_steps)
    alpha = options.alpha
    if alpha is None:
        mean = typical or (float(steps.mean()) if steps.size else 0.0)
        alpha = (0.5 if gaussian else 1.0) / (mean or 1)
    return np.exp(-alpha * steps)
