"""Every public call and every command, each with a peer that does the same job if there is one."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import masks
import numpy as np
import regions
from cells import watersheds
from scipy import ndimage
from skimage import metrics, segmentation
from sklearn.cluster import SpectralClustering
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.image import img_to_graph
from sklearn.neighbors import kneighbors_graph
from solver import pymaxflow_cut
from spectral import plain_eigsh

import hncseg
from hncseg.image.hints import Hints
from hncseg.metrics.objects import object_scores
from hncseg.metrics.partitions import instance_scores, region_scores


class Workload(NamedTuple):
    """`call` and `peer` take the Inputs. In `command`, a file's stem names one of those."""

    name: str
    call: Callable | None = None
    command: str = ""
    peer_name: str = ""
    peer: Callable | None = None
    peer_sizes: int = 3  # 2 spares a slow peer the largest input


def segmenting(source, options="", peer=(), **keywords):
    """The same work as a call of `hncseg.segment` and as a command."""

    def call(inputs):
        given = {key: v(inputs) if callable(v) else v for key, v in keywords.items()}
        return hncseg.segment(getattr(inputs, source.partition(".")[0]), **given)

    command = f"segment {source} {options}".strip()
    return Workload(command, call, command, *peer)


def commanding(command):
    return Workload(command, command=command)


def calling(name, call, *peer):
    return Workload(name, call, "", *peer)


def fitting(model):
    """Learn from two rows in three, and label the rest."""

    def call(inputs):
        (X, y), known = inputs.table, np.arange(len(inputs.rows)) % 3 > 0
        return model.fit(X[known], y[known]).predict(X[~known])

    return call


def label_scores(inputs):
    found, truth = inputs.found_nuclei, inputs.true_nuclei
    return instance_scores(found, truth), region_scores(found, [truth])


def read_chain(inputs):
    chain = hncseg.Chain(*inputs.levels)
    return chain.breakpoints, chain.at(0.0), chain.best("nc"), chain.rayleigh_ranges()


def volume_watershed(inputs):
    """Flood the gradient from the brightest and the darkest hundredth."""
    smooth = ndimage.gaussian_filter(inputs.volume.astype(np.float32), 1)
    low, high = np.quantile(smooth, (0.01, 0.99))
    slope = ndimage.gaussian_gradient_magnitude(smooth, 1)
    return segmentation.watershed(slope, (smooth > high) + 2 * (smooth < low))


FOREST = "random forest", fitting(RandomForestClassifier(random_state=0)), 2
EIGSH = "eigsh", lambda x: plain_eigsh(x.graph), 2
FELZENSZWALB = "Felzenszwalb", lambda x: segmentation.felzenszwalb(x.photo, 500, min_size=1500), 2
photo = partial(segmenting, "photo.jpg")

WORKLOADS = {
    "objects": [
        photo(peer=("watershed", lambda x: masks.watershed(x.photo, Hints()))),
        photo(
            "--box BOX",
            ("watershed", lambda x: masks.watershed(x.photo, Hints(box=x.box))),
            box=lambda x: x.box,
        ),
        photo(
            "--scribbles strokes.png",
            ("watershed", lambda x: masks.watershed(x.photo, Hints(scribbles=x.strokes))),
            scribbles=lambda x: x.strokes,
        ),
        photo("--alternatives 3", alternatives=3),
        photo("--exact", exact=True),
        commanding("segment photo.jpg --save cutout,geojson,coco,csv"),
        commanding("edit photo.jpg"),
        segmenting("volume.tif", peer=("watershed", volume_watershed)),
    ],
    "regions": [
        photo("--regions auto", FELZENSZWALB, regions="auto"),
        photo(
            "--scribbles three_strokes.png",
            ("watershed", lambda x: regions.watershed_from(x.photo, x.three_strokes)),
            scribbles=lambda x: x.three_strokes,
        ),
        calling("region_hierarchy", lambda x: hncseg.region_hierarchy(x.photo).labels(8)),
        segmenting(
            "nuclei.tif",
            "--instances",
            ("Otsu, watershed", lambda x: regions.otsu_and_watershed(x.nuclei[..., None])),
            instances=True,
        ),
        commanding("segment nuclei.tif --instances --save geojson,coco,csv"),
        Workload(
            "evaluate, labels",
            label_scores,
            "evaluate found_nuclei.tif true_nuclei.tif",
            "scikit-image's VI",
            lambda x: metrics.variation_of_information(x.true_nuclei, x.found_nuclei),
        ),
        Workload(
            "evaluate, masks",
            lambda x: object_scores(x.found_nuclei > 0, x.true_nuclei > 0),
            "evaluate found_nuclei.tif true_nuclei.tif --as mask",
        ),
        Workload(
            "cells movie.tif",
            lambda x: hncseg.find_cells(x.movie).labels,
            "cells movie.tif",
            "correlation, watershed",
            lambda x: next(watersheds(x.movie, 10)),
        ),
    ],
    "criteria": [
        photo("--criterion nc", criterion="nc"),
        segmenting("grey.png", "--criterion hnc1", criterion="hnc1"),
        segmenting("grey.png", "--method spectral", method="spectral"),
        segmenting(
            "grey.png",
            "--criterion q-normalized --node-weights entropy",
            criterion="q-normalized",
            node_weights="entropy",
        ),
        segmenting("volume.tif", "--criterion nc", criterion="nc"),
        commanding("compare photo.jpg"),
        commanding("compare photo.jpg --regions 6"),
        commanding("breakpoints grey.png"),
    ],
    "graphs": [
        calling(
            "pixel_graph",
            lambda x: hncseg.pixel_graph(x.grey, neighbors=4),
            "img_to_graph",
            lambda x: img_to_graph(x.grey.astype(float)),
        ),
        calling("Graph.from_edges", lambda x: x.edges.graph()),
        calling("Graph.from_scipy", lambda x: hncseg.Graph.from_scipy(x.matrix)),
        calling("Graph.to_scipy", lambda x: x.graph.to_scipy()),
        calling(
            "minimum_cut",
            lambda x: hncseg.minimum_cut(x.graph, costs=x.costs),
            "PyMaxflow",
            lambda x: pymaxflow_cut(x.edges, x.costs),
        ),
        calling("parametric_cut", lambda x: hncseg.parametric_cut(x.graph, **x.seeded)),
        calling("Chain, read", read_chain),
        calling("best_cut", lambda x: hncseg.best_cut(x.graph, "nc", **x.seeded)),
        calling("best_split", lambda x: hncseg.best_split(x.graph), *EIGSH),
        calling("recursive_cuts, 8", lambda x: hncseg.recursive_cuts(x.graph, 8).labels(8)),
        calling("fiedler", lambda x: hncseg.fiedler(x.graph), *EIGSH),
        calling("spectral_cut", lambda x: hncseg.spectral_cut(x.graph), *EIGSH),
    ],
    "tables": [
        Workload(
            "classify, SNC", fitting(hncseg.SNC()), "classify table.csv --label label", *FOREST
        ),
        calling("KSNC", fitting(hncseg.KSNC()), *FOREST),
        calling("SNC, SparseGrid(20)", fitting(hncseg.SNC(graph=hncseg.SparseGrid(20))), *FOREST),
        Workload(
            "cluster, HNCClustering",
            lambda x: hncseg.HNCClustering(6).fit(x.rows),
            "cluster table.csv -k 6 --ignore label",
            "SpectralClustering",
            lambda x: SpectralClustering(6, affinity="nearest_neighbors").fit(x.rows),
            peer_sizes=2,
        ),
        calling(
            "row_graph",
            lambda x: hncseg.row_graph(x.rows),
            "kneighbors_graph",
            lambda x: kneighbors_graph(x.rows, 15),
        ),
    ],
}
