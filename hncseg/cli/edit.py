"""`hncseg edit`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from hncseg.cli import options as shared
from hncseg.cli.segment import WORK
from hncseg.errors import HncsegError, OptionError
from hncseg.extras import require_extra
from hncseg.options import Settings
from hncseg.pipeline.job import STDIO, HintSources, Job, Reading
from hncseg.pipeline.job_extras import SegmentExtras

KINDS = ("mask", "cutout")


@click.command("edit", cls=shared.Command)
@click.argument("inputs", metavar="IMAGE...", nargs=-1, required=True, type=click.Path(exists=True))
@shared.output(
    "--output",
    "-o",
    type=shared.ANY_PATH,
    default=shared.DEFAULT_FOLDER,
    metavar="FOLDER",
    help=f"Where to save, and to resume from.  [default: {shared.DEFAULT_FOLDER}]",
)
@shared.graph_options
@shared.same_hints_option
@shared.reading_options
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    metavar="N",
    help="The port on 127.0.0.1.  [default: any that is free]",
)
def command(
    inputs: tuple[str, ...],
    output: str,
    reading: Reading,
    same_hints: bool,
    no_browser: bool,
    port: int | None,
    **options: Any,
) -> None:
    """Draw hints in a browser, and slide through every breakpoint.

    IMAGE is a file or a folder. Save writes the mask, the cut-out and the scribbles, and shows the
    command that makes the same mask. Stop with Ctrl-C.

    \b
    hncseg edit photo.jpg
    hncseg edit photos/ -o masks/
    hncseg edit stack.tif --page 12 --no-browser --port 8765
    """
    import threading
    import webbrowser

    from hncseg.batch.threads import use_one_thread

    require_extra("edit", "flask")
    use_one_thread()  # as `segment` does, so that sums are rounded alike
    jobs = plan_pictures(inputs, output, reading, options, same_hints)

    from hncseg.web.gallery import Gallery
    from hncseg.web.server import Server

    gallery = Gallery(jobs)
    if len(jobs) == 1:
        gallery.open(0)  # a lone file that cannot be read needs no page to say so
    server = Server(gallery, port or 0)
    click.echo(server.guard.address)
    click.echo("The editor is at this address. Press Ctrl-C to stop it.", err=True)
    if not no_browser:  # in a thread, since some browsers return only when they are closed
        address = server.guard.one_time_address()
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.run()
    raise KeyboardInterrupt  # which the server caught


def plan_pictures(
    names: Sequence[str],
    folder: str,
    reading: Reading,
    options: dict[str, Any],
    same_hints: bool = False,
) -> list[Job]:
    """Plan each picture as `segment` would, so that its results get the same names."""
    from hncseg.batch.hints import BatchHints
    from hncseg.batch.inputs import find_inputs
    from hncseg.batch.plan import plan
    from hncseg.cli.console import printable
    from hncseg.cli.running import destination

    Settings.from_keywords(**options)
    outputs = destination(shared.Output(folder), KINDS, ["scribbles"]) if folder != STDIO else None
    if outputs is None or outputs.file:
        raise OptionError(f"-o takes a folder, not {folder}")
    if not all(Path(name).is_file() or Path(name).is_dir() for name in names):
        raise OptionError("the editor takes files and folders, not pipes")
    listing = find_inputs(names)
    template = Job(
        WORK, outputs, HintSources(same_hints=same_hints), reading, options, extras=SegmentExtras()
    )
    jobs = [job for job in plan(listing.images, BatchHints(template)) if isinstance(job, Job)]
    faults = [printable(str(fault.error)) for fault in listing.faults]
    if not jobs:
        raise HncsegError("; ".join(faults) or "there are only results here, and no pictures")
    for fault in faults:
        click.echo(f"Error: {fault}", err=True)
    return jobs
