"""The groups of options that only `hncseg segment` has, or shares with the editor."""

from pathlib import Path

import click

from hncseg.cli.options import options, section
from hncseg.options import DEVICES, EDGES, MODELS
from hncseg.pipeline.job_extras import CutoutOptions


def _absolute(ctx: object, param: object, name: str | None) -> str | None:
    """A folder, so that any worker finds it; a name on Hugging Face as it is."""
    return str(Path(name).resolve()) if name and Path(name).is_dir() else name


classes = section("Classes from examples")
examples_options = options(
    classes(
        "--examples",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        metavar="FOLDER",
        multiple=True,
        callback=lambda ctx, param, folders: folders or None,
        help="Find the classes that each STEM_scribbles.png there marks; repeatable.",
    ),
    classes(
        "--class",
        "of_class",
        type=int,
        metavar="N",
        help="The class that the mask, --beta and --instances are about.  [default: the first]",
    ),
)

model = section("Pretrained networks")
model_options = options(
    model(
        "--model",
        type=click.Choice(list(MODELS)),
        help="Take costs from SAM 2.1 and DINOv2. Downloads 240 MB once.",
    ),
    model(
        "--weights",
        metavar="NAME_OR_FOLDER",
        callback=_absolute,
        help="Another SAM 2 checkpoint, on Hugging Face or on disk.",
    ),
    model("--device", type=click.Choice(DEVICES), help="Where they run.  [default: the best]"),
)

cutout = section("Cut-out")
cutout_options = options(
    cutout("--edge", type=click.Choice(EDGES), help="Its edge.  [default: soft, but in a volume]"),
    cutout("--background", metavar="COLOR", help="Lay it on a colour: a name or #rrggbb."),
    cutout(
        "--crop",
        type=click.IntRange(0, 5000),
        metavar="MARGIN",
        help="Crop it to the object and so many pixels around.",
    ),
    into=("cutout", CutoutOptions),
)
