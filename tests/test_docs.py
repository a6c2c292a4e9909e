"""The manual is true: its examples run, its links lead somewhere and its reference is current."""

import inspect
import json
import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import textwrap
from pathlib import Path

import click
import networkx as nx
import numpy as np
import pytest
import tifffile

import hncseg as library
from hncseg.cli.main import main
from scripts import command_reference
from tests.movies import PAIR, film
from tests.pictures import disc, hncseg, photo, save

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
PATH = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```|(?<=\n\n)((?: {4}[^\n]*\n)+)", re.M | re.S)
OPERATORS = {"|", "<", ">", ">>", "&&", ";"}
# These install, wait for a person, need other machines or data, or have tests of their own.
NOT_RUN = re.compile(
    r"^(pip|make|git|cd|ssh|dask|python[\d.]*|\.|scripts/\S+) "
    r"|hncseg edit|--scheduler|--model| /data/"
)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, wanted):
    """The page's code in one language. Indented blocks are shell if they name one of ours."""
    for language, fenced, indented in BLOCK.findall(page.read_text("utf-8")):
        if re.search(r"hncseg |scripts/|make ", indented):
            language = "sh"
        if language == wanted:
            yield fenced or textwrap.dedent(indented)


def shell_lines(page):
    code = "".join(blocks(page, "sh")).replace("\\\n", " ")
    return [line for line in code.splitlines() if shlex.split(line, comments=True)]


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    """A folder with the samples, and a small file for each name that the examples make up."""
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(ROOT / "sample_images", folder / "sample_images")
    _write_pictures(folder)
    _write_stacks(folder)
    rows = np.random.default_rng(0).normal(size=(60, 3)) + np.arange(60)[:, None] % 2 * 5
    cells = [",".join(map(str, row.round(2))) for row in rows]
    typed = [f"{row},{'ab'[k % 2] if k < 40 else ''}" for k, row in enumerate(cells)]
    for name, lines in {"cells": typed, "known": typed[:40], "new": typed[40:]}.items():
        (folder / f"{name}.csv").write_text("\n".join(["size,shape,batch,type", *lines, ""]))
    (folder / "edges.csv").write_text("ann,bob,3\nbob,cy,1\ncy,zoe,4\n")
    nx.write_edgelist(nx.karate_club_graph(), folder / "karate.txt")
    return folder


def _write_pictures(folder):
    mask, marks = disc(60, 90, (36, 62), 14), np.zeros((60, 90), int)
    marks[34:38, 56:68], marks[4:8, 10:80] = 1, 2
    for name in "photo.jpg", "cat.jpg", "photos/cat.jpg":
        save(folder / name, photo(mask))
    save(folder / "truth/cat.png", mask)
    for name in "hncseg-out/cat_mask.png", "found.png", "truth.png":
        hncseg("segment", folder / "cat.jpg", "-o", folder / name)
    for name in "strokes.png", "strokes/cat.png":
        save(folder / name, marks.astype(np.uint8))
    for name, paints in {
        "red-and-blue.png": [(255, 0, 0), (0, 0, 255)],
        "orange-and-cyan.png": [(255, 128, 0), (0, 255, 255)],
    }.items():
        save(folder / name, np.array([(0, 0, 0), *paints], np.uint8)[marks])
    for name in "found.tif", "true.tif", "nuclei.tif":
        tifffile.imwrite(folder / name, mask * np.uint8(2) + disc(60, 90))
    nuclei = photo(mask | disc(60, 90))
    (folder / "plate").mkdir()
    channels = {"axes": "CYX", "Labels": ["DAPI", "GFP"]}
    tifffile.imwrite(
        folder / "plate/A1.tif", nuclei.transpose(2, 0, 1)[:2], imagej=True, metadata=channels
    )
    shutil.copytree(folder / "plate", folder / "marked")
    save(folder / "marked/A1_scribbles.png", marks.astype(np.uint8))
    np.save(folder / "features.npy", photo(mask)[::4, ::4])


def _write_stacks(folder):
    radii = 0, 0, 0, 6, 9, 9, 9, 6, 0, 0, 0, 0, 0
    stack = [photo(disc(64, 64, (48, 48), radius), z)[..., 0] for z, radius in enumerate(radii)]
    tifffile.imwrite(folder / "stack.tif", np.stack(stack))
    movie = film(PAIR, frames=100)[0].astype(np.float32)
    tifffile.imwrite(folder / "movie.tif", movie)
    tifffile.imwrite(folder / "two-channels.tif", np.stack([movie] * 2, 1), imagej=True)
    (folder / "frames").mkdir()
    for number, part in enumerate(np.split(movie, 2)):
        tifffile.imwrite(folder / "frames" / f"{number}.tif", part)


@pytest.fixture
def workspace(stand_ins, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(stand_ins, tmp_path / "work"))


def run(line):
    """Run a line of shell; a lone hncseg command runs in this process, which is quicker."""
    words = shlex.split(line, comments=True)
    if words[0] == "hncseg" and not OPERATORS & set(words):
        code, _, stderr = hncseg(*words[1:])
    else:
        # The examples pipe JSON to jq, which need not be installed.
        stand_in = "" if shutil.which("jq") else "jq() { cat; }; "
        command = ["bash", "-o", "pipefail", "-c", stand_in + line]
        done = subprocess.run(command, env=os.environ | {"PATH": PATH}, capture_output=True)
        code, stderr = done.returncode, done.stderr.decode()
    assert code == 0, f"{line}\n{stderr}"


def parse(line):
    """Check the options, scripts and make targets of a line that cannot be run here."""
    words = shlex.split(line, comments=True)
    if words[0] in ("hncseg", "ssh"):
        name, *arguments = words[words.index("hncseg") + 1 :]
        command = main.get_command(click.Context(main), name)
        command.make_parser(click.Context(command)).parse_args(arguments)
    for script in (ROOT / word for word in words if word.startswith("scripts/")):
        source = script.read_text("utf-8")
        if script.suffix == ".py":  # shell scripts pass their options on
            assert all(f'"{word}"' in source for word in words if word.startswith("--")), line
    if words[0] == "make":
        assert f"\n{words[1]}:" in (ROOT / "Makefile").read_text(), line


@each_page
@pytest.mark.usefixtures("workspace")
def test_shell_examples(page):
    for line in shell_lines(page):
        (parse if NOT_RUN.search(line) else run)(line)


@each_page
@pytest.mark.usefixtures("workspace")
def test_python_examples(page):
    names = {"hncseg": library, "image": photo(), "graph": library.pixel_graph(photo())}
    for code in blocks(page, "python"):
        exec(compile(code, page.name, "exec"), names)


@each_page
def test_links_lead_to_files_and_headings(page):
    for target, heading in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", t).replace(" ", "-") for t in titles], target


def test_the_reference_is_what_the_help_says():
    page = command_reference.PAGE.read_text("utf-8")
    assert page == command_reference.updated(page), "run make docs"


@pytest.mark.parametrize(
    "runs",
    [
        ["segment cat.jpg --fg 62,36 --alternatives 2", "segment cat.jpg --regions 2"],
        ["segment stack.tif --slices", "segment absent.jpg"],
        ["compare cat.jpg --truth truth --save spectral_mask"],
        ["breakpoints cat.jpg --save levels"],
        ["evaluate hncseg-out truth", "evaluate found.tif true.tif"],
        ["cells movie.tif --save traces"],
        ["classify cells.csv --label type --validate"],
        ["cluster cells.csv"],
    ],
    ids=lambda runs: runs[0],
)
@pytest.mark.usefixtures("workspace")
def test_the_reference_names_every_json_field(runs):
    page, name = command_reference.PAGE.read_text("utf-8"), runs[0].split()[0]
    tables = re.findall(rf"^- (?:Every command|`{name}`): .*?\n(?! )", page, re.M | re.S)
    for line in runs:
        record = json.loads(hncseg(*line.split(), "--json").stdout)
        assert set(record) <= set(re.findall(r"`(\w+)`", "".join(tables)))


@pytest.mark.parametrize("name", library.__all__)
def test_public_functions_say_what_they_return_and_show_it(name):
    if inspect.isfunction(function := getattr(library, name)):
        for section in ("Returns", "References", "Examples"):
            assert f"\n{section}\n---" in inspect.getdoc(function)
