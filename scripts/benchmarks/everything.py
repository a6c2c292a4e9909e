"""Time every command and public call on small, usual and ten-times inputs, on one core.

    python scripts/benchmarks/everything.py [objects] [regions] [criteria] [graphs] [tables]
    python scripts/benchmarks/everything.py first-run

It needs Linux and the `bench` extra. workloads.py says what runs, and scaled_inputs.py on what.
"""

import argparse
import contextlib
import ctypes
import math
import os
import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from urllib.request import urlopen

from batch import measure

from hncseg.batch.threads import use_one_thread

PARTS = ("objects", "regions", "criteria", "graphs", "tables", "first-run")
SCALES = (0.1, 1, 10)
HNCSEG = (sys.executable, "-m", "hncseg")
QUICK = 0.1  # seconds: a call that takes less is repeated, and its best time counts
FIRST_RUNS = (
    "segment photo.jpg",
    "segment photo.jpg --regions auto",
    "segment nuclei.tif --instances",
    "segment volume.tif",
    "compare photo.jpg",
    "compare photo.jpg --neighbors 4",
    "breakpoints grey.png",
    "cells movie.tif",
    "classify table.csv --label label",
    "cluster table.csv --ignore label",
)


def time_call(call, inputs):
    """Return a call's seconds, and the most MiB that it adds to the process."""
    from solver import resident

    ctypes.CDLL(None).malloc_trim(0)  # or it would reuse, unseen, what earlier calls freed
    Path("/proc/self/clear_refs").write_text("5")
    before, made = resident("VmRSS"), len(vars(inputs))
    times = timeit.repeat(lambda: call(inputs), number=1, repeat=1)
    mib = (resident("VmHWM") - before) / 2**20
    if len(vars(inputs)) > made:  # that run also made its input
        return time_call(call, inputs)
    times += timeit.repeat(lambda: call(inputs), number=1, repeat=2 * (times[0] < QUICK))
    return min(times), mib


def time_command(words):
    """Return a command's seconds and peak MiB; for the editor, until it has opened its picture."""
    if words[0] != "edit":
        return measure(*HNCSEG, *words, *["--quiet", "--overwrite"] * (words[0] != "evaluate"))
    start, pipe = time.perf_counter(), subprocess.PIPE
    editor = subprocess.Popen([*HNCSEG, *words, "--no-browser"], stdout=pipe, stderr=pipe)
    address = editor.stdout.readline().decode().strip()
    urlopen(address.replace("?token=", "") + "/pictures/0").read()
    seconds = time.perf_counter() - start
    editor.terminate()
    return seconds, os.wait4(editor.pid, 0)[2].ru_maxrss / 1024


def words_of(command, inputs):
    """Write the files that a command names, and fill in their paths and the box."""
    words = command.replace("BOX", ",".join(map(str, inputs.box))).split()
    return [str(inputs.file(word)) if "." in word else word for word in words]


def row(workload, sizes, starter):
    """Return the cells of one workload. A first, untimed run loads what it needs."""
    calls, peers, commands = [], [], []
    if workload.call:
        for inputs in sizes[:2]:
            workload.call(inputs)
        calls = [time_call(workload.call, inputs) for inputs in sizes]
    if workload.peer:
        workload.peer(sizes[0])
        peers = [time_call(workload.peer, inputs) for inputs in sizes[: workload.peer_sizes]]
    if workload.command:
        runs = [words_of(workload.command, inputs) for inputs in sizes]
        warm_up = [] if workload.call else runs[:1]
        commands = list(starter.map(time_command, warm_up + runs))[len(warm_up) :]
    peer = f"{workload.peer_name} {seconds_of(peers)}".strip()
    return f"`{workload.name}`", *cells_of(calls), *cells_of(commands), peer


def seconds_of(runs):
    """Give two significant figures, without an exponent."""
    return ", ".join(f"{s:.{max(1, 1 - math.floor(math.log10(s)))}f}" for s, _ in runs)


def cells_of(runs):
    return seconds_of(runs), f"{runs[-1][1]:.0f}" if runs else ""


def first_run(command, inputs):
    """Return a command's seconds with no compiled kernel, and those before it says so."""
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        with subprocess.Popen(
            [*HNCSEG, *words_of(command, inputs), "--overwrite"],
            env=os.environ | {"NUMBA_CACHE_DIR": cache},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        ) as run:
            told = [time.perf_counter() - start for line in run.stderr if b"Compiling" in line]
        if run.returncode:
            sys.exit(f"failed: {command}")
        return time.perf_counter() - start, told[0] if told else "never"


def run_parts(parts, only, starter):
    from pixel_problems import print_row
    from scaled_inputs import Inputs
    from workloads import WORKLOADS

    sizes = [Inputs(scale) for scale in SCALES]
    for part in parts:
        if part == "first-run":
            print_row("first run", "seconds", "until it says that it compiles")
            for command in filter(lambda command: only in command, FIRST_RUNS):
                print_row(f"`{command}`", *first_run(command, sizes[1]))
            continue
        print_row(part, "call, s", "MiB", "command, s", "MiB", "peer, s")
        for workload in filter(lambda workload: only in workload.name, WORKLOADS[part]):
            print_row(*row(workload, sizes, starter))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=PARTS[:-1], help=", ".join(PARTS))
    parser.add_argument("--only", default="", metavar="TEXT", help="rows with this in their name")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    use_one_thread()
    warnings.simplefilter("ignore")  # the peers'
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        ProcessPoolExecutor(1) as starter,
    ):
        # A command's peak memory counts its parent's, so that starts before anything is loaded.
        starter.submit(int).result()
        run_parts(arguments.parts, arguments.only, starter)


if __name__ == "__main__":
    main()
