"""The Python interface to pictures: from a caller's arrays and keywords to the pipeline's types."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hncseg.errors import OptionError
from hncseg.graph import Graph
from hncseg.image.axes import as_picture
from hncseg.image.channels import stain_in
from hncseg.image.features.similarity import plain_graph
from hncseg.image.hints import Hints
from hncseg.image.result import Segmentation
from hncseg.image.scene import Scene
from hncseg.image.segment import finish, pose, segment_picture, start
from hncseg.options import (
    MAX_AUTO_REGIONS,
    STAINS,
    GraphOptions,
    ModelOptions,
    Settings,
    check_choice,
    given,
)

if TYPE_CHECKING:
    from hncseg.image.costs.examples import Classifier
    from hncseg.image.modes.regions import RegionHierarchy


class Examples:
    """Classes that are learnt once from strokes, to be found in any number of other images.

    Parameters
    ----------
    pairs
        Images, each with its scribbles: 0 for no mark, and classes from 1 to 63. A class may be
        missing from some of them.
    spacing
        As for `segment`.

    Attributes
    ----------
    classes
        The numbers that the strokes have.

    Examples
    --------
    >>> image, scribbles = np.zeros((2, 40, 60), np.uint8)
    >>> image[:, 30:], scribbles[20, 5:25], scribbles[20, 35:55] = 200, 1, 2
    >>> examples = Examples([(image, scribbles)])
    >>> segment(image[:, ::-1], examples=examples).labels[0, ::20].tolist()
    [2, 2, 1]
    """

    def __init__(
        self,
        pairs: Iterable[tuple[ArrayLike, ArrayLike]],
        *,
        spacing: Sequence[float] | None = None,
    ) -> None:
        from hncseg.image.learning import checked_example

        self._examples = [
            checked_example(as_picture(image, spacing), np.asarray(scribbles), f"example {number}")
            for number, (image, scribbles) in enumerate(pairs, 1)
        ]
        self._learnt: dict[ModelOptions, Classifier] = {}
        self.classes = self.classifier(ModelOptions()).classes

    def classifier(self, options: ModelOptions) -> Classifier:
        """Return what is learnt with these networks, or with none."""
        from hncseg.image.learning import learn

        if options not in self._learnt:
            self._learnt[options] = learn(self._examples, options)
        return self._learnt[options]


def segment(
    image: ArrayLike,
    fg: Sequence[Sequence[int]] | None = None,
    bg: Sequence[Sequence[int]] | None = None,
    box: Sequence[int] | None = None,
    scribbles: ArrayLike | None = None,
    *,
    boxes: Sequence[Sequence[int]] | None = None,
    spacing: Sequence[float] | None = None,
    channel: int | Sequence[int] | None = None,
    stain: str | None = None,
    beta: float | None = None,
    alternatives: int = 0,
    exact: bool = False,
    model: str | None = None,
    weights: str | os.PathLike[str] | None = None,
    device: str | None = None,
    examples: Examples | None = None,
    of_class: int | None = None,
    regions: int | str | None = None,
    instances: bool = False,
    diameter: float | None = None,
    min_area: float | None = None,
    max_area: float | None = None,
    drop_edge: bool = False,
    criterion: str = "object",
    method: str = "combinatorial",
    b: float | None = None,
    lam: float | None = None,
    min_share: float | None = None,
    neighbors: int | None = None,
    similarity: str = "gaussian",
    alpha: float | None = None,
    inner_alpha: float | None = None,
    node_weights: str | ArrayLike | None = None,
    features: ArrayLike | None = None,
) -> Segmentation:
    """Find the object, the regions or each of many objects in an image or a volume.

    Parameters
    ----------
    image
        (height, width) or (height, width, channels), of any real dtype. Of two or four channels
        the last is alpha. Transparent and NaN pixels are background. A third axis longer than 16,
        or longer than 4 and than half another axis, makes a volume, (depth, height, width), which
        may also have channels last.
    fg, bg
        Points (x, y) on the object and on the background; in a volume, (x, y, z).
    box
        (x0, y0, x1, y1) or (x0, y0, z0, x1, y1, z1) around the object, without its far corner.
    scribbles
        A label a pixel: 0 for no mark, 1 for object and 2 for background. More than two labels
        give one region each.
    boxes
        Several boxes, each of which gives one object, as labels in this order.
    spacing
        A voxel's width, height and depth, (x, y, z). Two lengths, such as (1, 1), say that the
        image is flat, however many channels it has.
    channel, stain
        Look only at these channels, counted from 1, of which none is then alpha; or at
        ``"hematoxylin"``, ``"eosin"`` or ``"dab"``.
    beta, alternatives
        The chain's set to take, from −4 to 4 for ``object``; how many other sets to offer.
    exact
        Cut a graph with a node for each pixel, however large the image.
    model, weights, device
        ``"fast"`` or ``"best"`` takes costs from pretrained networks; another SAM 2 checkpoint,
        by name or folder; ``"cpu"``, ``"cuda"`` or ``"mps"``.
    examples, of_class
        Label the classes of these `Examples`. The mask, `beta` and `instances` are about the
        given class, by default the first.
    regions, instances, diameter
        Label so many regions, or ``"auto"``; or label each object, of about this width.
    min_area, max_area, drop_edge
        Leave out instances by their size in pixels, or that touch the image's edge.
    criterion, method
        ``"object"``, or one of Hochbaum's [1]_ on the plain pixel graph, such as ``"nc"`` or
        ``"hnc1"``; ``"spectral"`` rounds Shi and Malik's eigenvector [2]_ instead.
    b, lam, min_share
        The parameter of ``rayleigh``; that of ``hnc2`` and ``hnc3``; the least share of a side.
    neighbors, similarity, alpha, inner_alpha
        The graph, as for `pixel_graph`; the scale of the second graph of ``hnc3``.
    node_weights
        ``"degree"``, ``"uniform"``, ``"entropy"``, or a weight a pixel.
    features
        Values that replace colour, on any grid that covers the image, with channels last.

    Returns
    -------
    Segmentation
        The `mask` and its `confidence`, and `labels` for regions and instances.

    References
    ----------
    .. [1] D. S. Hochbaum, "Polynomial time algorithms for ratio regions and a variant of
           normalized cut", IEEE TPAMI 32(5), 2010.
    .. [2] J. Shi and J. Malik, "Normalized cuts and image segmentation", IEEE TPAMI 22(8), 2000.

    Examples
    --------
    >>> image = np.zeros((40, 60))
    >>> image[10:30, 20:45] = 1
    >>> int(segment(image).mask.sum())
    500
    """
    strokes = None if scribbles is None else np.asarray(scribbles)
    hints = Hints(() if fg is None else fg, () if bg is None else bg, box, strokes, boxes)
    if not isinstance(examples, Examples | None):
        raise OptionError("examples must be hncseg.Examples([(image, scribbles), ...])")
    networks = ModelOptions(
        model=model, weights=(weights and os.fspath(weights)) or None, device=device
    )
    settings = Settings.from_keywords(
        beta=beta,
        alternatives=alternatives,
        exact=exact,
        **given(networks),
        examples=examples and examples.classifier(networks),
        of_class=of_class,
        regions=regions,
        instances=instances,
        diameter=diameter,
        min_area=min_area,
        max_area=max_area,
        drop_edge=drop_edge,
        criterion=criterion,
        method=method,
        b=b,
        lam=lam,
        min_share=min_share,
        neighbors=neighbors,
        similarity=similarity,
        alpha=alpha,
        inner_alpha=inner_alpha,
        node_weights=node_weights,
        features=features,
    )
    picture = as_picture(image, spacing, () if channel is None else np.ravel(channel).tolist())
    if stain is not None:
        check_choice("stain", stain, STAINS)
        picture = stain_in(picture, stain)
    return segment_picture(picture, hints, settings)


def region_hierarchy(
    image: ArrayLike,
    max_regions: int = MAX_AUTO_REGIONS,
    *,
    spacing: Sequence[float] | None = None,
    **options: Any,
) -> RegionHierarchy:
    """Split an image into `max_regions` regions, from which any smaller number can be read.

    The image and the options are those of `segment`.

    Returns
    -------
    RegionHierarchy
        Its ``labels(k)`` are nested, and count from 1.

    References
    ----------
    .. [1] J. Shi and J. Malik, "Normalized cuts and image segmentation", IEEE TPAMI 22(8),
           2000.

    Examples
    --------
    >>> hierarchy = region_hierarchy(np.tile(np.repeat([0, 200, 255], 20), (40, 1)))
    >>> [hierarchy.labels(k)[0, ::20].tolist() for k in (2, 3)]
    [[1, 2, 2], [1, 2, 3]]
    """
    from hncseg.image.modes.regions import RegionHierarchy, RegionsMode

    settings = Settings.from_keywords(regions=max_regions, **options)
    scene = Scene.of(as_picture(image, spacing), settings.graph)
    mode = start(RegionsMode, scene, Hints(), settings.goal)
    task = pose(mode)
    hierarchy = task.features.split(mode.goal.method, max_regions)
    finest = finish(mode, task.grid, task.features.choice(hierarchy)).labels
    assert finest is not None
    return RegionHierarchy(hierarchy, finest)


def pixel_graph(
    image: ArrayLike, *, spacing: Sequence[float] | None = None, **options: Any
) -> Graph:
    """Return the similarity graph of an image. Pixel (x, y) is node ``y * width + x``.

    Neighbours i and j are joined with exp(−α‖fᵢ − fⱼ‖) (``similarity="exponential"``) or
    exp(−α‖fᵢ − fⱼ‖²) (``"gaussian"``), over the distance between them. With `alpha`, f is the
    pixel value scaled so that the image spans 0 to 1; without, α is taken from the image.
    `neighbors` is 4 or 8. Transparent and NaN pixels have no edges.

    A volume and its `spacing` are given as to `hncseg.segment`. Its nodes are in the order of
    ``volume.ravel()``, `neighbors` is 6, 18 or 26, and the shortest step has length 1.

    Returns
    -------
    Graph
        With a node for each pixel.

    References
    ----------
    .. [1] J. Shi and J. Malik, "Normalized cuts and image segmentation", IEEE TPAMI 22(8),
           2000.

    Examples
    --------
    >>> pixel_graph([[0, 0, 9]], similarity="exponential", alpha=1).weights.round(3)
    array([1.   , 0.368])
    """
    picture = as_picture(image, spacing)
    graph = plain_graph(picture, GraphOptions(**options))
    if picture.valid is None:
        return graph
    pixel = np.flatnonzero(picture.valid)
    return Graph.from_edges(picture.valid.size, pixel[graph.u], pixel[graph.v], graph.weights)
