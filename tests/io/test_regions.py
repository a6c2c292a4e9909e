import csv
import io
import json

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pycocotools import mask as rle
from pycocotools.coco import COCO
from skimage.measure import regionprops

from hncseg.io import measurements
from hncseg.io.raster import Raster
from hncseg.io.regions import encode_geojson, yolo_lines
from hncseg.io.units import PixelSize
from hncseg.pipeline.save import encode
from tests.io.files import encoded_as
from tests.pictures import disc

LABELS = arrays(
    np.uint8,
    array_shapes(min_dims=2, max_dims=2, max_side=9),
    elements=st.integers(0, 2),
    fill=st.nothing(),
)
seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def rasterise(shape, like):
    rows, columns = np.indices(like.shape)
    return shapely.contains_xy(shape, columns + 0.5, rows + 0.5)


@seeded
@given(LABELS)
def test_polygons_are_valid_and_rasterise_back(labels):
    drawn = np.zeros_like(labels)
    for feature in json.loads(encode_geojson([labels]))["features"]:
        shape = shapely.geometry.shape(feature["geometry"])
        assert shape.is_valid
        assert all(part.exterior.is_ccw for part in shapely.get_parts(shape))
        assert shape.area == feature["properties"]["area"]
        drawn[rasterise(shape, labels)] = feature["properties"]["label"]
    assert np.array_equal(drawn, labels)


@seeded
@given(LABELS)
def test_yolo_polygons_rasterise_back_with_holes_and_parts(labels):
    drawn, (rows, columns) = np.zeros_like(labels), np.indices(labels.shape)
    for kind, *shares in map(str.split, yolo_lines(labels, int).splitlines()):
        polygon = shapely.Polygon(np.reshape(np.float64(shares), (-1, 2)) * labels.shape[::-1])
        drawn[shapely.contains_xy(polygon, columns + 0.513, rows + 0.4709)] = int(kind)
    assert np.array_equal(drawn, labels)


@seeded
@given(LABELS, st.sampled_from([1, 20, 1000]))
def test_shapes_are_those_of_regionprops_in_any_slabs(labels, slab):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(measurements, "SLAB", slab)
        rows = measurements.rows_of([(Raster(labels[..., None]), labels)], "x")
    for row, region in zip(rows, regionprops(labels), strict=True):
        assert (row["y"], row["x"]) == pytest.approx(region.centroid, abs=1e-3)
        for title in "area", "perimeter", "axis_major_length", "axis_minor_length", "eccentricity":
            assert row[title] == pytest.approx(region[title], abs=1e-3)


def test_a_ring_is_a_polygon_with_a_hole():
    ring = disc() & ~disc(radius=5)
    (feature,) = json.loads(encode_geojson([ring]))["features"]
    shape = shapely.geometry.shape(feature["geometry"])
    assert len(shape.interiors) == 1
    assert np.array_equal(rasterise(shape, ring), ring)


@seeded
@given(LABELS, st.sampled_from([1, 40]))
def test_run_lengths_are_those_of_pycocotools(labels, zoom):
    labels = labels.repeat(zoom, 0).repeat(zoom, 1)
    annotations = json.loads(encoded_as("coco", [(Raster(labels[..., None]), labels)]).content)[
        "annotations"
    ]
    assert [a["label"] for a in annotations] == sorted(set(labels.flat) - {0})
    for annotation in annotations:
        theirs = rle.encode(np.asfortranarray(labels == annotation["label"], np.uint8))
        assert annotation["segmentation"] == theirs | {"counts": theirs["counts"].decode()}
        assert annotation["bbox"] == rle.toBbox(theirs).tolist()
        assert annotation["area"] == rle.area(theirs)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_pycocotools_opens_the_file(tmp_path):
    (tmp_path / "coco.json").write_bytes(
        encoded_as("coco", [(Raster(disc()[..., None]), disc())]).content
    )
    data = COCO(tmp_path / "coco.json")
    assert np.array_equal(data.annToMask(data.anns[1]), disc())


def rows(raster, labels, name="x.png"):
    return list(
        csv.DictReader(io.StringIO(encode("csv", [(raster, labels)], name).content.decode()))
    )


def test_measurements_of_a_rectangle():
    labels = np.zeros((10, 20), int)
    labels[2:5, 6:10] = 7
    raster = Raster(np.indices(labels.shape)[1][..., None], pixel_size=PixelSize(0.5, 2, unit="um"))
    (row,) = rows(raster, labels, "=1+1.png")
    expected = {"label": 7, "area": 12, "x": 7.5, "y": 3, "x0": 6, "y0": 2, "x1": 10, "y1": 5}
    assert {title: float(row[title]) for title in expected} == expected
    assert (row["mean"], row["physical_area"], row["unit"]) == ("7.5", "12.0", "um^2")
    assert row["image"] == "'=1+1.png"


def test_a_screens_resolution_is_no_physical_size():
    def row(dpi):
        size = PixelSize(1 / dpi, 1 / dpi, unit="inch")
        return rows(Raster(np.ones((40, 60, 1)), pixel_size=size), disc())[0]

    assert "physical_area" not in row(72)
    assert float(row(600)["physical_area"]) == pytest.approx(disc().sum() / 600**2)


def test_measurements_of_a_volume_and_of_nothing():
    labels = np.zeros((4, 5, 6), bool)
    raster = Raster(np.ones((4, 5, 6, 1)))
    assert rows(raster, labels) == []
    labels[1:3, :1, 2:] = True
    (row,) = rows(raster, labels)
    assert (row["area"], row["z"], row["z0"], row["z1"]) == ("8", "1.5", "1", "3")
