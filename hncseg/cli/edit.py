"""`hncseg edit`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hncseg.cli import options as shared
from hncseg.cli.segment import KINDS, WORK
from hncseg.cli.segment_options import classes, model_options
from hncseg.errors import HncsegError, OptionError
from hncseg.extras import require_extra
from hncseg.options import Settings
from hncseg.pipeline.job import STDIO, HintSources, Job, Reading
from hncseg.pipeline.job_extras import SegmentExtras

if TYPE_CHECKING:
    from hncseg.web.gallery import Gallery

OWN = ""  # as a folder of examples: only those that are saved in the editor


@click.command("edit", cls=shared.Command)
@click.argument("inputs", metavar="IMAGE...", nargs=-1, type=click.Path(exists=True))
@shared.output(
    "--output",
    "-o",
    type=shared.ANY_PATH,
    default=shared.DEFAULT_FOLDER,
    metavar="FOLDER",
    help=f"Where to save, and to resume from.  [default: {shared.DEFAULT_FOLDER}]",
)
@shared.output("--review", is_flag=True, help="Start with the least confident results in -o.")
@classes(
    "--examples",
    is_flag=False,
    flag_value=OWN,
    multiple=True,
    metavar="[FOLDER]",
    type=shared.ANY_PATH,
    help="Draw classes, and learn them from each saved picture and from those in FOLDER.",
)
@model_options
@shared.boxes_option
@shared.same_hints_option
@shared.instance_options
@shared.graph_options
@shared.plane_options
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    metavar="N",
    help="The port on 127.0.0.1.  [default: any that is free]",
)
def command(inputs: tuple[str, ...], no_browser: bool, port: int | None, **options: Any) -> None:
    """Draw hints in a browser: fix a mask, or label a data set.

    IMAGE is a file or a folder. Save writes the results and the scribbles, and shows the command
    that makes the same results. Stop with Ctrl-C.

    \b
    hncseg edit photo.jpg
    hncseg edit photos/ -o masks/ --review
    hncseg edit photos/ --model fast
    hncseg edit plate/ --examples
    """
    import threading
    import webbrowser

    from hncseg.batch.threads import use_one_thread

    require_extra("edit", "flask")
    if options["model"]:
        require_extra("models", "torch", "transformers")
    use_one_thread()  # as `segment` does, so that sums are rounded alike
    gallery = gallery_of(inputs, **options)

    from hncseg.web.server import Server

    server = Server(gallery, port or 0)
    click.echo(server.guard.address)
    click.echo("The editor is at this address. Press Ctrl-C to stop it.", err=True)
    if not no_browser:  # in a thread, since some browsers return only when they are closed
        address = server.guard.one_time_address()
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.run()
    raise KeyboardInterrupt  # which the server caught


def gallery_of(
    names: Sequence[str],
    output: str,
    reading: Reading = Reading(),  # noqa: B008 (frozen)
    examples: Sequence[str] = (),
    box_file: Path | None = None,
    same_hints: bool = False,
    review: bool = False,
    **options: Any,
) -> Gallery:
    """Plan each picture as `segment` would, so that its results get the same names."""
    from hncseg.batch.hints import BatchHints
    from hncseg.batch.inputs import find_inputs
    from hncseg.cli.console import printable
    from hncseg.cli.running import destination

    Settings.from_keywords(**options, examples=examples or None)
    given = [name for name in examples if name != OWN]
    if not names:  # in `edit --examples plate/`, the folder is meant as the pictures
        names, given = given, []
    _check(names, given, bool(examples), bool(box_file), bool(options.get("instances")))
    outputs = destination(shared.Output(output), KINDS, ["scribbles"]) if output != STDIO else None
    if outputs is None or outputs.file:
        raise OptionError(f"-o takes a folder, not {output}")
    if review and not outputs.home.is_dir():
        raise OptionError(f"there are no results in {output} to review; name their folder with -o")

    from hncseg.pipeline.load import as_chosen
    from hncseg.web.gallery import Gallery

    listing, sources = find_inputs(names), HintSources(same_hints=same_hints)
    template = Job(WORK, outputs, sources, reading, options, extras=SegmentExtras())
    folders = [Path(name).resolve() for name in given] if examples else None
    gallery = Gallery(listing.images, BatchHints(template, box_file), folders, review)
    faults = [printable(str(fault.error)) for fault in listing.faults]
    if not gallery.plan.images:
        raise HncsegError("; ".join(faults) or "there are only results here, and no pictures")
    for fault in faults:
        click.echo(f"Error: {fault}", err=True)
    if len(gallery.plan.images) == 1:  # a lone file that cannot be read needs no page to say so
        as_chosen(gallery.pages(0)[0], reading)
    return gallery


def _check(
    names: Sequence[str], folders: Sequence[str], classes: bool, boxes: bool, instances: bool
) -> None:
    if not names:
        raise click.UsageError("Give a picture or a folder.")
    if not all(Path(name).is_file() or Path(name).is_dir() for name in names):
        raise OptionError("the editor takes files and folders, not pipes")
    if missing := [name for name in folders if not Path(name).is_dir()]:
        raise OptionError(f"--examples {missing[0]} is not a folder")
    if classes + boxes + instances > 1:
        raise OptionError("the editor takes one of --examples, --boxes and --instances")
