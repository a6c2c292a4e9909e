"""Small pictures whose object is known, and a way to run the command line on them."""

import io
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from click.testing import CliRunner
from PIL import Image

from hncseg.cli.main import main


def disc(height=40, width=60, centre=(18, 26), radius=11):
    rows, columns = np.ogrid[:height, :width]
    return np.hypot(rows - centre[0], columns - centre[1]) < radius


def photo(mask=None, seed=0):
    """An orange object on a blue ground, with a little noise."""
    mask = disc() if mask is None else mask
    noise = np.random.default_rng(seed).integers(-6, 7, (*mask.shape, 3))
    return (np.where(mask[..., None], (220, 150, 90), (40, 70, 110)) + noise).astype(np.uint8)


def sample_photo(name, size=None):
    """One of the project's own photos, with channels last even if it is grey."""
    with Image.open(Path(__file__).parents[1] / "sample_images/photos" / name) as image:
        return np.atleast_3d(np.array(image.resize(size) if size else image))


def encoded(pixels, form="PNG", **options):
    buffer = io.BytesIO()
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    image.save(buffer, form, **options)
    return buffer.getvalue()


def save(path, pixels=None, **options):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(photo() if pixels is None else pixels).save(path, **options)
    return path


def load(path):
    with Image.open(path) as image:
        return np.asarray(image)


def tree(folder):
    """The content of every file under a folder, hidden ones too, but for hncseg's records."""
    files = sorted(p for p in Path(folder).rglob("*") if p.is_file() and p.parent.name != ".hncseg")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


class Run(NamedTuple):
    code: int
    stdout: bytes
    stderr: str

    @property
    def records(self):
        return [json.loads(line, parse_constant=_refuse) for line in self.stdout.splitlines()]

    @property
    def statuses(self):
        return {record["input"]: record["status"] for record in self.records}


def hncseg(*arguments, stdin=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
    return Run(result.exit_code, result.stdout_bytes, result.stderr)


def _refuse(constant):
    raise AssertionError(f"{constant} is not JSON")
