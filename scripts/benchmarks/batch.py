"""Time whole commands: start-up, and batches on one worker, two, and Dask.

    python scripts/benchmarks/batch.py startup --data PHOTOS
    python scripts/benchmarks/batch.py throughput --data PHOTOS
    python scripts/benchmarks/batch.py memory --data PHOTOS
    python scripts/benchmarks/batch.py records --data PHOTOS
    python scripts/benchmarks/batch.py same-bytes --data MIXED_FILES

Each takes its pictures from a folder, by default the samples, and works in a temporary folder.
"""

import argparse
import filecmp
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil
from PIL import Image

from hncseg.batch.inputs import find_inputs
from hncseg.cli.segment import DEFAULT_KINDS, WORK
from hncseg.pipeline.job import Job, Outputs
from hncseg.pipeline.provenance import Recipe
from hncseg.pipeline.writing import Result, write_results

SAMPLES = Path(__file__).parents[2] / "sample_images" / "photos"
SEGMENT = (sys.executable, "-m", "hncseg", "segment")
# The least that any Numba command line that reads a photo must do.
BARE_SCRIPT = """
import sys, click, imageio.v3, numba

@numba.njit(cache=True)
def total(pixels):
    return pixels.sum()

total(imageio.v3.imread(sys.argv[1]))
"""


def measure(*command):
    """Return a command's seconds and its peak MiB."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def medians(commands, rounds):
    """Run commands by turns, after one round that warms the caches."""
    runs = [[measure(*command) for command in commands] for _ in range(rounds + 1)][1:]
    return [tuple(map(statistics.median, zip(*same))) for same in zip(*runs)]  # noqa: B905


def photos(files, count, size):
    """Fill a folder with `count` JPEGs of one size."""
    Path("in").mkdir()
    pictures = [Image.open(file).convert("RGB").resize(size) for file in files[:count]]
    for number, picture in zip(range(count), itertools.cycle(pictures)):
        picture.save(f"in/{number}.jpg", quality=92)


def startup(files):
    photos(files, 1, (240, 160))
    Path("bare.py").write_text(BARE_SCRIPT)
    commands = {
        "bare script": (sys.executable, "bare.py", "in/0.jpg"),
        "hncseg segment": (*SEGMENT, "in/0.jpg"),
        "hncseg segment --help": (*SEGMENT, "--help"),
        "hncseg --help": (*SEGMENT[:-1], "--help"),
    }
    times = [seconds for seconds, _ in medians(commands.values(), rounds=7)]
    for name, seconds in zip(commands, times, strict=True):
        print(f"{name:24}{seconds:6.3f} s {seconds / times[0]:6.2f} x")


def throughput(files, count=300):
    photos(files, count, (480, 320))
    measure(*SEGMENT, "in/0.jpg")
    one, two = (measure(*SEGMENT, "in", "--quiet", "--jobs", jobs)[0] for jobs in (1, 2))
    print(f"{count} photos of 480x320, start-up included")
    print(f"1 worker {count / one:.1f} a second, 2 workers {count / two:.1f}: {one / two:.2f} x")


def memory(files, count=2000):
    photos(files, count, (120, 80))
    command = [*SEGMENT, "in", "--jobs", "2", "--json", "--quiet"]
    with psutil.Popen(command, stdout=subprocess.PIPE) as run:
        for done, _ in enumerate(run.stdout, 1):
            if done in (count // 20, count // 2, count * 19 // 20):
                parent, *workers = (p.memory_info().rss >> 20 for p in (run, *run.children()))
                print(f"after {done} images: parent {parent} MiB, workers {workers} MiB")


def records(files, count=2000):
    """Time the write rule against plain writes of the same files, and resume a finished batch."""
    photos(files, count, (120, 80))
    each = measure(*SEGMENT, "in", "-o", "out", "--quiet", "--jobs", 1)[0] / count
    contents = {kind: Path(f"out/0_{kind}.png").read_bytes() for kind in DEFAULT_KINDS}
    Path("plain").mkdir()
    plain = ruled = 0.0
    for number in range(count // 10):
        results = [Result(f"{number}_{k}.png", k, content) for k, content in contents.items()]
        outputs, source = Outputs(Path("ruled"), "", ()), Path(f"in/{number}.jpg").absolute()
        start = time.perf_counter()
        for result in results:
            Path("plain", result.name).write_bytes(result.content)
        middle = time.perf_counter()
        write_results(outputs, results, Recipe(Job(WORK, outputs, source=source)).provenance())
        plain, ruled = plain + middle - start, ruled + time.perf_counter() - middle
    extra = (ruled - plain) / (count // 10)
    print(
        f"{1e3 * each:.1f} ms a picture, of which the rule is {1e3 * extra:.2f}: {extra / each:.1%}"
    )
    resume = (*SEGMENT, "in", "-o", "out", "--quiet", "--skip-existing")
    print(f"resume: {measure(*resume)[0]:.1f} s")
    for folder in ("in", "out"):
        shutil.copytree(folder, f"copy/{folder}", copy_function=shutil.copyfile)
    os.chdir("copy")
    print(f"after a copy: {measure(*resume)[0]:.1f} s, and then {measure(*resume)[0]:.1f} s")


def same_bytes(files, count=1000):
    """Copy small files as they are, with every fiftieth cut short, and run them three ways."""
    from distributed import LocalCluster

    Path("in").mkdir()
    small = [file for file in files if file.stat().st_size < 60_000] or files
    for number, file in zip(range(count), itertools.cycle(small)):
        content = file.read_bytes()
        Path(f"in/{number} {file.name}").write_bytes(content[: None if number % 50 else 70])
    _run_into("serial", "--jobs", "1")
    _run_into("pool", "--jobs", "2")
    with LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address=None) as cluster:
        _run_into("dask", "--scheduler", cluster.scheduler_address)
    for other in ("pool", "dask"):
        names = {path.name for folder in ("serial", other) for path in Path(folder).glob("[!.]*")}
        same = filecmp.cmpfiles("serial", other, names, shallow=False)[0]
        print(f"{other}: {len(same)} of {len(names)} files are the same as the serial run's")


def _run_into(folder, *options):
    start = time.perf_counter()
    run = subprocess.run([*SEGMENT, "in", "-o", folder, "--json", *options], capture_output=True)
    count = Counter(json.loads(line)["status"] for line in run.stdout.splitlines())
    print(f"{folder}: {dict(count)} in {time.perf_counter() - start:.1f} s", flush=True)


def main():
    parts = (startup, throughput, memory, records, same_bytes)
    by_name = {part.__name__.replace("_", "-"): part for part in parts}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=by_name)
    parser.add_argument("--data", type=Path, default=SAMPLES, metavar="FOLDER")
    arguments = parser.parse_args()
    files = [image.path for image in find_inputs([str(arguments.data)]).images]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        by_name[arguments.part](files)


if __name__ == "__main__":
    main()
