"""How a mask's confidence reaches the user: in the JSON record, and at the close of a batch."""

import re
from copy import replace

import numpy as np
import pytest
import tifffile

from hncseg.cli.console import Console
from hncseg.cli.options import Output
from hncseg.pipeline import segment as pipeline
from hncseg.pipeline.job import Report
from tests.pictures import hncseg, photo, save


def rated(name, confidence):
    return Report(name, "ok", scores={"confidence": confidence})


@pytest.fixture
def closing(capsys):
    """The lines that close a batch of these reports, without the time."""

    def closing(*reports):
        Console(Output()).sum_up(reports, other_files=0)
        return re.sub(r" in [\d.]+ s", "", capsys.readouterr().err).splitlines()

    return closing


@pytest.fixture
def give_confidences(monkeypatch, tmp_path):
    """Make the next results have these confidences."""
    monkeypatch.chdir(tmp_path)

    def give(*confidences):
        segment, waiting = pipeline.segment_picture, iter(confidences)
        monkeypatch.setattr(
            pipeline,
            "segment_picture",
            lambda *arguments: replace(segment(*arguments), confidence=next(waiting)),
        )

    return give


def test_a_small_batch_lists_every_mask_least_sure_first(closing):
    assert closing(rated("a", 0.934), rated("b\nc", 0.0), rated("d", 0.5)) == [
        "3 done, 0 skipped, 0 failed. Confidence, least sure first:",
        "  0.00  b\\nc",
        "  0.50  d",
        "  0.93  a",
    ]


def test_a_large_batch_lists_ten_of_those_that_have_a_confidence(closing):
    reports = [rated(f"{k}.jpg", k / 1000) for k in reversed(range(1000))]
    first, *listed = closing(rated("regions.jpg", None), *reports)
    assert first.endswith("least sure first (10 of 1000):")
    assert [line.split()[1] for line in listed] == [f"{k}.jpg" for k in range(10)]


def test_nothing_is_listed_where_no_result_has_a_confidence(closing):
    reports = rated("a", None), Report("b", "skipped"), Report.failure("c", "unreadable")
    assert closing(*reports) == ["1 done, 1 skipped, 1 failed."]


def test_the_record_and_the_closing_line_have_it_rounded(give_confidences):
    save("in/cat.png")
    give_confidences(np.float32(0.87654))
    run = hncseg("segment", "in", "--json")
    assert run.records[0]["confidence"] == 0.877
    assert run.stderr.endswith("  0.88  in/cat.png\n")


@pytest.mark.parametrize(("pages", "lowest"), [([0.9, None, 0.0, 0.4], 0.0), ([None] * 2, None)])
def test_a_file_of_several_pages_has_the_lowest(give_confidences, pages, lowest):
    tifffile.imwrite("stack.tif", np.stack([photo()] * len(pages)), photometric="rgb")
    give_confidences(*pages)
    [record] = hncseg("segment", "stack.tif", "--slices", "--json").records
    assert [page["confidence"] for page in record["slices"]] == pages
    assert record["confidence"] == lowest
