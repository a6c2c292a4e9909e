import os

import numpy as np
import pytest
import tifffile
from PIL.PngImagePlugin import PngInfo

from hncseg.io.images import read_fields
from hncseg.io.png import encode_png, sign_png
from hncseg.io.signature import results_version
from hncseg.io.tiff_writing import encode_tiff
from hncseg.io.units import PixelSize
from tests.pictures import encoded, photo, save

STACK = np.zeros((3, 8, 9, 1), np.uint8)
WRITTEN = {
    "png": lambda: encode_png(photo()),
    "figure": lambda: sign_png(encoded(photo()), comment="{}"),
    "tiff": lambda: encode_tiff([STACK]),
    "imagej": lambda: encode_tiff([STACK], PixelSize(0.5, 0.5, 2, "um")),
    "unlike pages": lambda: encode_tiff([STACK[0], STACK[0, :4]]),
}


@pytest.mark.parametrize("form", WRITTEN)
def test_what_is_written_carries_its_version(tmp_path, form):
    path = tmp_path / "result"
    path.write_bytes(WRITTEN[form]())
    assert results_version(path) == 2
    assert read_fields(path)["Software"] == "hncseg"


def test_the_header_is_enough(tmp_path):
    (tmp_path / "cut.png").write_bytes(encode_png(photo())[:200])
    assert results_version(tmp_path / "cut.png") == 2


@pytest.mark.parametrize(("software", "version"), [("hncseg", 1), ("hncseg fan club", None)])
def test_the_signature_alone_is_version_1(tmp_path, software, version):
    fields = PngInfo()
    fields.add_text("Software", software)
    tifffile.imwrite(tmp_path / "a.tif", photo(), software=software)
    assert results_version(save(tmp_path / "a.png", pnginfo=fields)) == version
    assert results_version(tmp_path / "a.tif") == version


@pytest.mark.parametrize(
    "content", [b"", b"a,b\n", b"II*\0\xff\xff", b"\x1f\x8b\x08", encoded(photo(), "JPEG")]
)
def test_other_files_have_no_version(tmp_path, content):
    (tmp_path / "a.png").write_bytes(content)
    assert results_version(tmp_path / "a.png") is None


def test_what_is_no_file_has_no_version(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert {results_version(tmp_path / name) for name in ("pipe", "absent", ".", "x" * 300)} == {
        None
    }
