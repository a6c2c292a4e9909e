"""The options that commands share, in groups. This module loads no NumPy.

`hint_options`, `reading_options`, `output_options` and `batch_options` each pass one value to the
command. The others pass the flat keywords of `Settings`, with a path in place of each array.
"""

import functools
import logging
import math
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import click

from hncseg.errors import InputError
from hncseg.io.lists import whole_pixels
from hncseg.options import (
    CRITERIA,
    DEFAULT_B,
    DEFAULT_LAMBDA,
    DEFAULT_MIN_SHARE,
    MAX_MEGAPIXELS,
    METHODS,
    NEIGHBORS,
    NODE_WEIGHTS,
    SIMILARITIES,
    STAINS,
    WORKER_WAIT_SECONDS,
)
from hncseg.pipeline.job import HintSources, Reading

type Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
DEFAULT_FOLDER = "hncseg-out"
# Completed by the shell, but not checked: an input that cannot be read must not stop the others.
ANY_PATH = click.Path(readable=False)


class Option(click.Option):
    """An option that `--help` lists under a heading."""

    def __init__(self, *names: Any, heading: str, **settings: Any) -> None:
        super().__init__(*names, **settings)
        self.heading = heading


class Command(click.Command):
    """A command whose help has a section for each group of options."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = defaultdict(list)
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections[getattr(parameter, "heading", "Other")].append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=24)


class Numbers(click.ParamType):  # type: ignore[type-arg]
    """Numbers with commas between them, such as a point."""

    def __init__(self, name: str, *counts: int, pixels: bool = True) -> None:
        self.name, self.counts, self.pixels = name, counts, pixels

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[float, ...]:
        try:
            numbers = [float(part) for part in value.strip("()[] ").split(",")]
        except ValueError:
            numbers = []
        if len(numbers) not in self.counts or not all(map(math.isfinite, numbers)):
            self.fail(f"give numbers as {self.name}, not {value!r}", param, ctx)
        try:
            return whole_pixels(numbers) if self.pixels else tuple(numbers)
        except InputError as error:
            self.fail(str(error), param, ctx)


class File(click.Path):
    """A file that exists, as an absolute path so that any worker finds it; or one of `words`."""

    def __init__(self, *words: str, folder: bool = False) -> None:
        super().__init__(exists=True, dir_okay=folder, path_type=Path)
        self.words = words

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if value in self.words:
            return value
        if self.words and not Path(value).exists():
            self.fail(f"{value!r} is not {', '.join(self.words)} or a file", param, ctx)
        return Path(str(super().convert(value, param, ctx))).absolute()

    def shell_complete(self, ctx: Any, param: Any, incomplete: str) -> list[Any]:
        from click.shell_completion import CompletionItem

        words = [CompletionItem(word) for word in self.words if word.startswith(incomplete)]
        return words or super().shell_complete(ctx, param, incomplete)


@dataclass(frozen=True)
class Output:
    """Where results go, and how they are told."""

    output: str = DEFAULT_FOLDER
    save: tuple[str, ...] = ()
    as_json: bool = False
    quiet: bool = False
    overwrite: bool = False


@dataclass(frozen=True)
class Batch:
    """How many inputs are run."""

    jobs: int | None = None
    skip_existing: bool = False
    files_from: str | None = None
    scheduler: str | None = None
    wait_for_workers: float = WORKER_WAIT_SECONDS


def options(*members: Decorator, into: tuple[str, Any] | None = None) -> Decorator:
    """Join options into one decorator. `into` names an argument and the dataclass that it takes."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        decorated = _gathering(command, *into) if into else command
        for member in reversed(members):
            decorated = member(decorated)
        return decorated

    return decorate


def _gathering(command: Callable[..., Any], argument: str, group: Any) -> Callable[..., Any]:
    @functools.wraps(command)
    def gathered(**values: Any) -> Any:
        own = {f.name: values.pop(f.name) for f in fields(group) if f.name in values}
        return command(**values, **{argument: group(**own)})

    return gathered


def offering(*words: object) -> Callable[[Any, Any, str], list[str]]:
    """Return a `shell_complete` that offers these words, also for the last item of a list."""

    def complete(ctx: Any, param: Any, incomplete: str) -> list[str]:
        earlier, comma, last = incomplete.rpartition(",")
        return [earlier + comma + word for word in map(str, words) if word.startswith(last)]

    return complete


def _only_one(ctx: Any, param: Any, given: tuple[Any, ...]) -> Any:
    if len(given) > 1:
        raise click.BadParameter(f"it is given {len(given)} times, and only one can be used")
    return given[0] if given else None


# For hints: of an option that is repeated, Click keeps the last without a word.
ONCE: dict[str, Any] = {"multiple": True, "callback": _only_one}


def section(heading: str) -> Callable[..., Decorator]:
    """Return a `click.option` that lists its options under a heading."""
    return functools.partial(click.option, cls=Option, heading=heading)


hint, goal, graph, reading = map(section, ("Hints", "Goal", "Graph", "Reading"))
output, batch = map(section, ("Output", "Batch"))
POINT = Numbers("X,Y", 2, 3)

same_hints_option = hint(
    "--same-hints", is_flag=True, help="Use one picture's hints for every input and page."
)


def _hint_options(box: Decorator) -> Decorator:
    return options(
        hint("--fg", type=POINT, multiple=True, help="A point on the object; repeatable."),
        hint("--bg", type=POINT, multiple=True, help="A point on the background; repeatable."),
        box,
        hint(
            "--scribbles",
            type=File(folder=True),
            **ONCE,
            help="A label image (1 object, 2 background) or strokes (green, yellow or white "
            "object; red, blue or black background); or a folder of them, paired by stem.",
        ),
        hint(
            "--fg-color",
            metavar="COLOR",
            **ONCE,
            help="The object strokes' colour: a name or #rrggbb.",
        ),
        hint("--bg-color", metavar="COLOR", **ONCE, help="The background strokes' colour."),
        same_hints_option,
        into=("hints", HintSources),
    )


def _one_or_several(ctx: Any, param: Any, boxes: tuple[Any, ...]) -> Any:
    """One box gives a mask, and several give labels."""
    ctx.params["boxes"] = boxes if len(boxes) > 1 else None
    return boxes[0] if len(boxes) == 1 else None


BOX, IN_VOLUMES = Numbers("X0,Y0,X1,Y1", 4, 6), "In a volume, points and corners are X,Y,Z."
hint_options = _hint_options(
    hint("--box", type=BOX, **ONCE, help=f"A box around the object. {IN_VOLUMES}")
)
many_hint_options = _hint_options(
    hint(
        "--box",
        type=BOX,
        multiple=True,
        callback=_one_or_several,
        help=f"A box around an object; repeatable. {IN_VOLUMES}",
    )
)
boxes_option = hint(
    "--boxes",
    "box_file",
    type=File(),
    metavar="FILE",
    **ONCE,
    help="A table of image, x0, y0, x1, y1 and class, or a COCO file.",
)

min_share_option = goal(
    "--min-share",
    type=float,
    help="The least share of the node volume on each side, for ratio criteria.  "
    f"[default: {DEFAULT_MIN_SHARE:g} without hints, 0 with]",
)
regions_option = goal(
    "--regions",
    type=lambda text: int(text) if text.isdecimal() else text,
    metavar="K|auto",
    shell_complete=offering("auto"),
    help="Divide the whole picture into regions.",
)
b_option = goal("--b", type=float, help=f"The balance of rayleigh.  [default: {DEFAULT_B:g}]")
rule_options = options(
    b_option,
    goal("--lambda", "lam", type=float, help=f"For hnc2 and hnc3.  [default: {DEFAULT_LAMBDA:g}]"),
    goal("--beta", type=float, help="Take the chain's set at this value; higher is larger."),
    min_share_option,
    goal("--method", type=click.Choice(METHODS), help=f"How to cut.  [default: {METHODS[0]}]"),
)
goal_options = options(
    goal(
        "--criterion",
        type=click.Choice(CRITERIA),
        metavar="NAME",
        help=f"object (default), or a cut of the plain pixel graph: {', '.join(CRITERIA[1:])}.",
    ),
    rule_options,
    goal("--exact", is_flag=True, help="Solve a large picture's full graph."),
)
instance_options = options(
    goal("--instances", is_flag=True, help="Label each object, splitting those that touch."),
    goal("--diameter", type=float, help="The objects' usual width in pixels, for --instances."),
    goal("--min-area", type=float, metavar="N", help="Leave out instances of fewer pixels."),
    goal("--max-area", type=float, metavar="N", help="Leave out instances of more pixels."),
    goal("--drop-edge", is_flag=True, help="Leave out instances that touch the picture's edge."),
)
parts_options = options(
    goal("--alternatives", type=int, metavar="N", help="Also save N other plausible masks."),
    regions_option,
    instance_options,
)

graph_options = options(
    graph(
        "--neighbors",
        type=int,
        metavar="N",
        shell_complete=offering(*NEIGHBORS[2], *NEIGHBORS[3]),
        help="8 (default) or 4; in a volume, 6 (default), 18 or 26.",
    ),
    graph(
        "--similarity",
        type=click.Choice(SIMILARITIES),
        help=f"How weights fall with a step in colour.  [default: {SIMILARITIES[0]}]",
    ),
    graph("--alpha", type=float, help="The weights' scale.  [default: from the image]"),
    graph(
        "--node-weights",
        type=File(*NODE_WEIGHTS),
        metavar="NAME|FILE",
        **ONCE,
        help=f"{', '.join(NODE_WEIGHTS)}, or an image or .npy of weights.",
    ),
    graph(
        "--features", type=File(), metavar="FILE.npy", **ONCE, help="Features to use, not colour."
    ),
)
inner_alpha_option = graph("--inner-alpha", type=float, help="The scale of hnc3's second weights.")

page_option = reading("--page", type=click.IntRange(0), metavar="N", help="Take one page, from 0.")
limit_option = reading(
    "--max-megapixels",
    type=float,
    metavar="N",
    default=MAX_MEGAPIXELS,
    help=f"Refuse larger files, all pages counted.  [default: {MAX_MEGAPIXELS:g}]",
)
reading_options = options(page_option, limit_option, into=("reading", Reading))
channel_options = options(
    reading(
        "--channel",
        "channels",
        multiple=True,
        metavar="N|NAME",
        help="Find objects in this channel, from 1; repeatable. All are measured.",
    ),
    reading("--stain", type=click.Choice(STAINS), help="Find objects in one stain of a slide."),
)
plane_options = options(channel_options, page_option, limit_option, into=("reading", Reading))
stack_options = options(
    channel_options,
    reading("--slices", is_flag=True, help="Treat a stack's pages one by one, not as a volume."),
    reading(
        "--spacing",
        type=Numbers("X,Y,Z", 3, pixels=False),
        help="A voxel's width, height and depth.  [default: from the file]",
    ),
    page_option,
    limit_option,
    into=("reading", Reading),
)

batch_options = options(
    batch("--jobs", "-j", type=click.IntRange(1), metavar="N", help="Workers.  [default: cores]"),
    batch(
        "--skip-existing",
        is_flag=True,
        help="Pass over inputs already done with these hints and options.",
    ),
    batch(
        "--files-from",
        type=click.Path(exists=True, dir_okay=False, allow_dash=True),
        metavar="LIST",
        help="A file, or -, that names more inputs, one a line.",
    ),
    batch("--scheduler", metavar="ADDRESS", help="Run on a Dask cluster with shared storage."),
    batch(
        "--wait-for-workers",
        type=click.FloatRange(0),
        metavar="SECONDS",
        default=WORKER_WAIT_SECONDS,
        help=f"How long a cluster may have none.  [default: {WORKER_WAIT_SECONDS:g}]",
    ),
    into=("batch", Batch),
)


overwrite_option = output(
    "--overwrite", is_flag=True, help="Replace files that are not this input's own results."
)


def _hushed(ctx: Any, param: Any, is_quiet: bool) -> bool:
    """Silence the library's notices and the downloads' bars too."""
    if is_quiet:
        logging.getLogger("hncseg").setLevel(logging.ERROR)
        os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    return is_quiet


quiet_option = output("--quiet", "-q", is_flag=True, callback=_hushed, help="Print only errors.")


def output_options(kinds: Sequence[str], default: Sequence[str]) -> Decorator:
    """Return the options `-o`, `--save`, `--json` and `--quiet` for these kinds of output."""

    def parse(ctx: Any, param: Any, given: tuple[str, ...]) -> tuple[str, ...]:
        chosen = [kind.strip().lower() for text in given for kind in text.split(",")]
        for kind in chosen:
            if kind not in kinds:
                raise click.BadParameter(f"{kind!r} is not one of {', '.join(kinds)}")
        return tuple(dict.fromkeys(chosen))

    return options(
        output(
            "--output",
            "-o",
            type=ANY_PATH,
            default=DEFAULT_FOLDER,
            metavar="PATH",
            help=f"A folder or, for one input, a file's name or -.  [default: {DEFAULT_FOLDER}]",
        ),
        output(
            "--save",
            multiple=True,
            callback=parse,
            shell_complete=offering(*kinds),
            metavar="KIND,...",
            help=f"Any of {', '.join(kinds)}.  [default: {','.join(default)}]",
        ),
        overwrite_option,
        output("--json", "as_json", is_flag=True, help="Print a JSON object for each input."),
        quiet_option,
        into=("output", Output),
    )
