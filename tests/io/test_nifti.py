import gzip
from pathlib import Path

import nibabel
import numpy as np
import pytest
from nibabel.eulerangles import euler2mat
from nibabel.orientations import axcodes2ornt

from hncseg.errors import InputError
from hncseg.io.images import read_image, read_images, read_labels, read_scan_header
from hncseg.io.signature import results_version
from hncseg.io.units import PixelSize
from hncseg.pipeline.job import HintSources, Job, Outputs, Reading
from hncseg.pipeline.job_extras import SegmentExtras
from hncseg.pipeline.load import load_settings
from hncseg.pipeline.save import encode
from hncseg.pipeline.segment import segment_file
from tests.io.files import encoded_as, measured, tiff, whole_pages
from tests.pictures import hncseg

STEPS = (0.7, 0.8, 2.5)
AFFINE = nibabel.affines.from_matvec(euler2mat(0.2, 0.1) * STEPS * (-1, 1, 1), (31, -17, 5))
X, Y, Z = np.indices((30, 24, 10))
BODY = np.sqrt((X - 11) ** 2 + (Y - 14) ** 2 + (2 * (Z - 4)) ** 2) < 6
VOXELS = (BODY * 900 + np.random.default_rng(0).integers(90, 110, BODY.shape)).astype(np.int16)


def scan(voxels=VOXELS, affine=AFFINE, kind=nibabel.Nifti1Image):
    return kind(voxels, affine)


def written(path, image):
    nibabel.save(image, path)
    return path


def opened(file, kind=nibabel.Nifti1Image):
    return kind.from_bytes(gzip.decompress(file.content) if ".gz" in file.suffix else file.content)


def segmented(source, **parts):
    job = Job("", Outputs(Path(), "x", ("mask",)), source=source, extras=SegmentExtras(), **parts)
    return opened(segment_file(job).files["mask"])


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz"])
def test_a_scan_is_a_volume_with_its_voxel_size(tmp_path, kind, name):
    path = written(tmp_path / name, scan(kind=kind))
    for source in (path, path.read_bytes()):
        raster = read_image(source)
        assert np.array_equal(raster.pixels[..., 0], VOXELS.T)
        assert raster.picture.spacing == pytest.approx(STEPS[::-1])


def test_either_byte_order_is_read():
    image = nibabel.Nifti1Image(VOXELS, AFFINE, nibabel.Nifti1Header(endianness=">"), dtype="i2")
    raster = read_image(image.to_bytes())
    assert raster.pixels.dtype == np.int16
    assert np.array_equal(raster.pixels[..., 0], VOXELS.T)


@pytest.mark.parametrize(
    ("unit", "name"), [("mm", "mm"), ("micron", "um"), ("meter", "m"), ("unknown", "mm")]
)
def test_measurements_are_in_the_files_units(unit, name):
    image = scan(np.full((4, 5, 6), 50, np.int16))
    image.header.set_xyzt_units(unit, "sec")
    image.header.set_slope_inter(2.5, -1024)
    (row,) = measured(image.to_bytes())
    assert (float(row["mean"]), float(row["physical_area"])) == (-899, 168)
    assert row["unit"] == f"{name}^3"


@pytest.mark.parametrize("codes", [(1, 4), (1, 0), (0, 2), (0, 0)])
@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
def test_a_mask_keeps_both_forms_and_nothing_about_the_subject(kind, codes):
    image = scan(kind=kind)
    image.set_qform(AFFINE, codes[0])
    image.set_sform(np.diag([2, 2, 2, 1]) @ AFFINE, codes[1], update_affine=False)
    image.header.set_xyzt_units("mm")
    image.header["descrip"], image.header["cal_max"] = b"Jane Doe", 4000
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"Jane Doe"))
    content = kind(VOXELS, None, image.header).to_bytes()
    file = encode("mask", [(read_image(content), BODY.T)], "x", ".nii")
    mask, header = opened(file, kind), kind.from_bytes(content).header
    assert np.array_equal(mask.dataobj, BODY)
    assert np.array_equal(mask.get_qform(), header.get_qform())
    assert np.array_equal(mask.get_sform(), header.get_sform())
    assert (mask.header["qform_code"], mask.header["sform_code"]) == codes
    assert (mask.header.get_xyzt_units()[0], mask.header["cal_max"]) == ("mm", 0)
    assert b"Jane" not in file.content


@pytest.mark.parametrize("kind", ["mask", "labels"])
def test_results_are_signed_nifti_with_no_time_in_them(tmp_path, kind):
    suffix, content = encode(kind, whole_pages(scan().to_bytes()), "x")
    (tmp_path / "result").write_bytes(content)
    assert (suffix, content[4:8]) == (".nii.gz", bytes(4))
    assert results_version(tmp_path / "result") == 2
    assert results_version(written(tmp_path / "own.nii.gz", scan())) is None


def test_a_scans_mask_may_be_a_tiff():
    suffix, content = encode("mask", whole_pages(scan().to_bytes()), "x", ".tif")
    size = read_image(content).pixel_size
    assert (suffix, size) == (".tif", PixelSize(*map(pytest.approx, STEPS), "mm"))


def test_a_tiffs_mask_may_be_nifti():
    notes = {"axes": "ZYX", "spacing": 2000, "unit": "um"}
    raster = read_image(tiff(VOXELS.T, imagej=True, resolution=(0.004, 0.002), metadata=notes))
    mask = opened(encode("mask", [(raster, BODY.T)], "x", ".nii.gz"))
    assert np.array_equal(mask.dataobj, BODY)
    assert np.allclose(mask.affine, np.diag([-0.25, -0.5, 2, 1]))


def test_unlike_pages_cannot_be_nifti():
    with pytest.raises(InputError, match="not of one size"):
        encode("mask", whole_pages(tiff(VOXELS[0], VOXELS[0, :9])), "x", ".nii")


def test_a_cutout_keeps_the_values_inside():
    cutout = opened(encoded_as("cutout", [(read_image(scan().to_bytes()), BODY.T)], ".nii"))
    assert np.array_equal(cutout.dataobj, VOXELS * BODY)


@pytest.mark.parametrize("shape", [(30, 24), (30, 24, 1), (30, 24, 1, 3), (30, 24, 5, 1)])
def test_a_mask_has_the_scans_shape(shape):
    pages = whole_pages(scan(np.ones(shape, np.uint8)).to_bytes())
    assert opened(encode("mask", pages, "x")).shape == shape


def test_colours_and_vectors_are_channels():
    colours = np.zeros(BODY.shape, [("R", "u1"), ("G", "u1"), ("B", "u1")])
    colours["G"] = BODY
    vectors = np.stack([0 * BODY, BODY, 0 * BODY], axis=-1, dtype=np.int16)[:, :, :, None]
    for voxels in (colours, vectors):
        raster = read_image(scan(voxels).to_bytes())
        assert np.array_equal(raster.pixels, BODY.T[..., None] * [0, 1, 0])
        assert opened(encode("mask", [(raster, BODY.T)], "x")).shape == BODY.shape


def test_a_click_is_at_voxel_indices():
    mask = segmented(scan().to_bytes(), hints=HintSources(fg=[(11, 14, 4)]))
    assert np.array_equal(mask.dataobj, BODY)
    assert np.allclose(mask.affine, AFFINE)


def test_time_points_are_segmented_one_by_one(tmp_path):
    truth = np.stack([BODY, BODY[::-1]], axis=-1)
    mask = segmented(scan(np.stack([VOXELS, VOXELS[::-1]], axis=-1)).to_bytes())
    assert np.array_equal(mask.dataobj, truth)
    assert np.array_equal(read_labels(written(tmp_path / "mask.nii", mask)), truth.T)


def test_one_slices_mask_lies_in_the_whole_grid():
    mask = segmented(scan().to_bytes(), reading=Reading(page=4))
    assert np.array_equal(mask.dataobj, BODY & (Z == 4))


@pytest.mark.parametrize("axes", ["RAS", "LPI", "SRP", "AIL"])
def test_hints_and_truths_in_another_orientation_are_turned(tmp_path, axes):
    marks = np.zeros(BODY.shape, np.uint8)
    marks[9:13, 14, 4], marks[24, 2:20, 4] = 1, 2
    path = written(tmp_path / "scan.nii", scan())
    turned = written(tmp_path / "marks.nii.gz", scan(marks).as_reoriented(axcodes2ornt(axes)))
    assert np.array_equal(read_labels(turned, onto=read_scan_header(path)), marks.T)
    assert np.array_equal(segmented(path, hints=HintSources(scribbles=turned)).dataobj, BODY)


def test_features_in_another_orientation_are_turned(tmp_path):
    turned = written(tmp_path / "features.nii", scan().as_reoriented(axcodes2ornt("PIR")))
    outputs, options = Outputs(tmp_path, "x", ("mask",)), {"features": turned}
    settings = load_settings(Job("", outputs, source=scan().to_bytes(), options=options))
    assert np.array_equal(settings.graph.features, VOXELS.T)


def test_a_hint_may_follow_either_of_the_scans_forms(tmp_path):
    image = scan(affine=np.diag([2, 2, 2, 1]))
    image.set_qform(AFFINE, "scanner")
    hint = written(tmp_path / "hint.nii", scan(BODY.astype(np.uint8)))
    assert np.array_equal(read_labels(hint, onto=image.header), BODY.T)


def test_a_hint_that_does_not_say_where_it_lies_is_taken_as_it_is(tmp_path):
    hint = written(tmp_path / "hint.nii", scan(BODY.astype(np.uint8), None))
    assert np.array_equal(read_labels(hint, onto=scan().header), BODY.T)


@pytest.mark.parametrize(
    ("voxels", "change", "cause"),
    [
        (VOXELS[:20], np.eye(4), "it has 20×24×10 voxels and the scan 30×24×10"),
        (VOXELS, nibabel.affines.from_matvec(np.eye(3), (3, 0, 0)), "shifted by 3 voxels"),
        (VOXELS, np.diag([2, 2, 1, 1]), "another size"),
        (VOXELS, nibabel.affines.from_matvec(euler2mat(0.05)), "tilted"),
    ],
    ids=["cropped", "shifted", "scaled", "tilted"],
)
def test_a_hint_on_another_grid_is_refused_with_the_cause(tmp_path, voxels, change, cause):
    hint = written(tmp_path / "hint.nii", scan(voxels, AFFINE @ change))
    with pytest.raises(InputError, match=rf"hint\.nii: it does not lie on the scan: .*{cause}"):
        segmented(scan().to_bytes(), hints=HintSources(scribbles=hint))


@pytest.mark.parametrize("dtype", [np.uint8, np.int16])
def test_labels_that_were_scaled_on_saving_are_whole_again(tmp_path, dtype):
    labels = (X % 3).astype(float)
    path = written(tmp_path / "a.nii", nibabel.Nifti1Image(labels, AFFINE, dtype=dtype))
    assert not np.array_equal(nibabel.load(path).dataobj, labels)
    assert np.array_equal(read_labels(path), labels.T)


def test_a_header_alone_is_enough_to_refuse():
    header = nibabel.Nifti1Header()
    header.set_data_shape((1000, 1000, 100, 4))
    with pytest.raises(InputError, match="400 megapixels and the limit is 250"):
        read_images(gzip.compress(header.binaryblock + bytes(4)))


WHOLE = scan().to_bytes()
ZIPPED = gzip.compress(WHOLE)


@pytest.mark.parametrize(
    "content",
    [
        WHOLE[:-9],
        ZIPPED[:-900],
        ZIPPED[:-8] + bytes(4) + ZIPPED[-4:],
        scan(VOXELS.astype(np.complex64)).to_bytes(),
        scan(np.zeros((2,) * 6, np.uint8)).to_bytes(),
    ],
    ids=["cut", "cut zip", "checksum", "complex", "six axes"],
)
def test_what_cannot_be_read_is_one_line(content):
    with pytest.raises(InputError, match=r"\Aa\.nii: .+\Z"):
        read_images(content, name="a.nii")


def test_the_commands_take_a_scan_from_its_folder_to_its_score(tmp_path):
    (tmp_path / "scans").mkdir()
    written(tmp_path / "scans/head.nii.gz", scan())
    run = hncseg("segment", tmp_path / "scans", "-o", tmp_path / "out", "--json")
    mask = run.records[0]["outputs"]["mask"]
    assert mask.endswith("head_mask.nii.gz")
    assert np.allclose(nibabel.load(mask).affine, AFFINE, atol=1e-5)
    turned = scan(BODY.astype(np.uint8)).as_reoriented(axcodes2ornt("PIL"))
    truth = written(tmp_path / "truth.nii", turned)
    assert hncseg("evaluate", mask, truth, "--json").records[0]["iou"] > 0.9
