import io

import numpy as np
import pytest
import tifffile
from PIL import Image

from hncseg.errors import InputError
from hncseg.io.movies import Choice, MovieFiles

MOVIE = np.random.default_rng(0).integers(0, 256, (12, 9, 14)).astype(np.uint8)
OTHER = MOVIE[::-1]


def tiff(array=MOVIE, **options):
    return lambda path: tifffile.imwrite(path, array, **options)


def npy(array):
    def write(path):
        with path.open("wb") as file:
            np.save(file, array)

    return write


def appended(runs, **options):
    def write(path):
        for run in runs:
            tifffile.imwrite(path, run, append=True, **options)

    return write


def animation(path):
    first, *rest = map(Image.fromarray, MOVIE)
    first.save(path, "PNG", save_all=True, append_images=rest)


def read(tmp_path, write, choice=Choice(), **options):  # noqa: B008
    write(tmp_path / "m.tif")
    with MovieFiles([("m.tif", tmp_path / "m.tif")], choice, **options) as movie:
        frames = np.concatenate([movie[:5], movie[5:]])
        assert frames.shape == movie.shape
    return frames


LAYOUTS = {
    "plain": tiff(),
    "undescribed": tiff(metadata=None),
    "compressed": tiff(compression="zlib"),
    "tiled": tiff(tile=(16, 16)),
    "big-endian floats": tiff(MOVIE.astype(">f4"), byteorder=">", bigtiff=True),
    "ImageJ time": tiff(imagej=True, metadata={"axes": "TYX"}),
    "ImageJ slices": tiff(imagej=True, metadata={"axes": "ZYX"}),
    "ImageJ channels": tiff(imagej=True),
    "ImageJ with one page listed": tiff(imagej=True, truncate=True),
    "OME": tiff(ome=True, metadata={"axes": "TYX"}),
    "grey as RGB": tiff(np.stack([MOVIE] * 3, -1)),
    "frames appended": appended(MOVIE),
    "bare frames appended": appended(MOVIE, metadata=None),
    "runs appended": appended([MOVIE[:5], MOVIE[5:]]),
    "turned": tiff(MOVIE[:, ::-1, ::-1], extratags=[(274, "H", 1, 3)]),
    "npy": npy(MOVIE),
    "npy in Fortran order": npy(np.asfortranarray(MOVIE)),
    "npy with a channel axis": npy(MOVIE[..., None]),
    "animation": animation,
}
CHOICES = {
    "channel pages": (tiff(np.stack([OTHER, MOVIE], 1), imagej=True), Choice(channel=1)),
    "channel first": (
        tiff(np.stack([OTHER, MOVIE]), ome=True, metadata={"axes": "CTYX"}),
        Choice(channel=1),
    ),
    "RGB": (tiff(np.stack([OTHER, MOVIE, OTHER], -1)), Choice(channel=1)),
    "planar RGB": (
        tiff(np.stack([OTHER, OTHER, MOVIE], 1), photometric="rgb", planarconfig="separate"),
        Choice(channel=2),
    ),
    "planes": (
        tiff(np.stack([MOVIE, OTHER], 1), imagej=True, metadata={"axes": "TZYX"}),
        Choice(plane=0),
    ),
    "npy channels": (npy(np.stack([OTHER, MOVIE], -1)), Choice(channel=1)),
    "npy planes": (npy(np.stack([OTHER, MOVIE], 1)), Choice(plane=1)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_frames(tmp_path, layout):
    assert np.array_equal(read(tmp_path, LAYOUTS[layout]), MOVIE)


@pytest.mark.parametrize("layout", CHOICES)
def test_a_channel_or_plane_must_be_chosen(tmp_path, layout):
    write, choice = CHOICES[layout]
    assert np.array_equal(read(tmp_path, write, choice), MOVIE)
    option = "channel" if choice.plane is None else "plane"
    with pytest.raises(InputError, match=f"choose one with --{option}"):
        read(tmp_path, write)
    with pytest.raises(InputError, match=f"there is no {option} 7"):
        read(tmp_path, write, Choice(**{option: 7}))


def test_files_and_bytes_follow_each_other(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", MOVIE[:6])
    Image.fromarray(MOVIE[6]).save(tmp_path / "b.png")
    np.save(rest := io.BytesIO(), MOVIE[7:])
    files = [("a", tmp_path / "a.tif"), ("b", tmp_path / "b.png"), ("c", rest.getvalue())]
    with MovieFiles(files) as movie:
        assert np.array_equal(movie[:], MOVIE)
        assert np.array_equal(movie[2:9], MOVIE[2:9])
    tifffile.imwrite(tmp_path / "a.tif", MOVIE[:6, 1:])
    with pytest.raises(InputError, match="b: its frames are not the size of a's"):
        MovieFiles(files)


def test_the_files_of_an_ome_series_give_each_frame_once(tmp_path):
    entries = "".join(
        f'<TiffData FirstT="{6 * k}" IFD="0" PlaneCount="6">'
        f'<UUID FileName="{k}.ome.tif">urn:uuid:{k}</UUID></TiffData>'
        for k in range(2)
    )
    files = [(str(k), tmp_path / f"{k}.ome.tif") for k in range(2)]
    for k, (_, path) in enumerate(files):
        xml = (
            f'<?xml version="1.0"?><OME UUID="urn:uuid:{k}"><Image><Pixels DimensionOrder="XYCZT" '
            'Type="uint8" SizeX="14" SizeY="9" SizeC="1" SizeZ="1" SizeT="12">'
            f'<Channel SamplesPerPixel="1"/>{entries}</Pixels></Image></OME>'
        )
        tifffile.imwrite(path, MOVIE[6 * k : 6 * k + 6], description=xml, metadata=None)
    with MovieFiles(files) as movie:
        assert np.array_equal(movie[:], MOVIE)


@pytest.mark.parametrize("layout", ["plain", "compressed", "ImageJ with one page listed", "npy"])
def test_a_file_that_is_cut_short_is_refused(tmp_path, layout):
    def write(path):
        LAYOUTS[layout](path)
        path.write_bytes(path.read_bytes()[:1200])

    with pytest.raises(InputError, match=r"m\.tif: .*cut short"):
        read(tmp_path, write)


def test_unlike_pages_and_large_frames_are_refused(tmp_path):
    with pytest.raises(InputError, match="not all of one size"):
        read(tmp_path, appended([MOVIE[0], MOVIE[0, 1:]]))
    with pytest.raises(InputError, match="--max-megapixels"):
        read(tmp_path, tiff(), max_megapixels=0.01)
