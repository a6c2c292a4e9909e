import csv
import gzip
import json
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from hncseg.cli.main import main
from hncseg.learn import forest


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(forest, "TREES", 25)


def table(classes=("-1", "1"), blank=lambda row: False):
    """Rows whose two measurements show their class, beside an id, a constant and some text."""
    random = np.random.default_rng(0)
    lines = ["id,x,y,unit,site,kind"]
    for row in range(48):
        code = row % len(classes)
        x, y = random.normal(9 * code, size=2)
        label = "" if blank(row) else classes[code]
        lines.append(f"{row:03},{x:.2f},{y:.3f},mm,{'AB'[code % 2]},{label}")
    return "\n".join(lines) + "\n"


def gappy(classes=("-1", "1")):
    return table(classes, lambda row: row % 5 == 0)


def run(line, content=None):
    if content is not None:
        Path("t.csv").write_text(content)
    return CliRunner().invoke(main, line.split())


@pytest.mark.parametrize(
    "options", ["", "--ksnc 3", "--graph complete --epsilon 0.2 --lambda 0", "--resolution 4"]
)
@pytest.mark.parametrize("classes", [("-1", "1"), ("$a$", "_b", "写真")])
def test_empty_labels_are_filled_and_nothing_else_changes(classes, options):
    result = run(f"classify t.csv --label kind {options}", gappy(classes))
    assert Path("hncseg-out/t_classes.csv").read_text() == table(classes)
    assert "Filled in 10" in result.stdout
    assert "naming rows: 'id'" in result.stderr


def test_another_table_gets_labels_margins_and_a_plot():
    Path("new.tsv.gz").write_bytes(gzip.compress(b"site\ty\tx\nB\t9,1\t\nC\t0,2\t-1\n"))
    line = "classify t.csv --label kind --predict new.tsv.gz --margin --plot --json"
    record = json.loads(run(line, table(("$a$", "_写真"))).stdout)
    written = gzip.decompress(Path("hncseg-out/new_classes.tsv.gz").read_bytes()).decode()
    header, *rows = (line.split("\t") for line in written.splitlines())
    assert header == ["site", "y", "x", "kind", "kind_margin"]
    assert [row[3] for row in rows] == ["_写真", "$a$"]
    assert all(float(row[4].replace(",", ".")) > 0 for row in rows)
    colours = np.asarray(Image.open(record["outputs"]["classes_plot"])).reshape(-1, 4)
    assert {(31, 119, 180), (255, 127, 14)} <= set(map(tuple, colours[:, :3]))


def test_validation_scores_the_positive_class():
    one_wrong = table(("a", "b")).replace(",b\n", ",a\n", 1)
    line = "classify t.csv --label kind --validate --positive a --lambda 0"
    scores = json.loads(run(f"{line} --json", one_wrong).stdout)["validation"]
    found = [scores[key] for key in ("f1", "precision", "recall", "accuracy")]
    assert found == pytest.approx([48 / 49, 1, 24 / 25, 47 / 48])
    assert "F1 0.980, precision 1.000, recall 0.960 for 'a'; accuracy 0.979" in run(line).stdout
    assert not Path("hncseg-out").exists()


def test_validation_passes_over_a_class_with_one_row():
    content = table() + "048,50,50,mm,A,7\n"
    result = run("classify t.csv --label kind --validate --no-forest --json", content)
    scores = json.loads(result.stdout)["validation"]
    assert (scores["f1"], scores["by_class"]["7"]["rows"]) == (1, 0)


def test_clusters_go_in_a_new_column():
    content = table(("a", "b", "c")).replace("kind", "cluster")
    result = run("cluster t.csv -k 3 --ignore cluster -o out/c.csv --plot", content)
    lines = [line.rsplit(",", 1) for line in Path("out/c.csv").read_text().splitlines()]
    assert [rest for rest, _ in lines] == content.splitlines()
    assert lines[0][1] == "cluster_2"
    assert len({(rest[-1], cluster) for rest, cluster in lines[1:]}) == 3
    assert "16  16  16" in result.stdout
    assert Path("out/c_clusters_plot.png").exists()


def test_a_shortfall_of_clusters_is_stated():
    assert "only 2 of 5" in run("cluster t.csv -k 5", "x\n1\n1\n4\n").stderr


@pytest.mark.parametrize(
    ("line", "content", "status", "cause"),
    [
        ("--label kind", table(("a", "NA")), 1, "--missing LABEL"),
        ("--label kind", gappy(("a",)), 1, "only the class 'a'"),
        ("--label x", gappy(), 1, "classes must repeat"),
        ("--label kind --positive 0", gappy(), 1, "--positive names one of"),
        ("--label kind --predict absent.csv", gappy(), 1, "absent.csv: No such file"),
        ("--label kind --predict t.csv", table(), 1, "no empty 'kind'"),
        ("--label kind -o t.csv", gappy(), 1, "would replace your"),
        ("--label kind -o t.xlsx", gappy(), 2, "ends in .csv"),
        ("--label kind --epsilon 0", gappy(), 2, "epsilon must be"),
        ("--label kind --resolution 5 --graph exact", gappy(), 2, "takes no --graph"),
    ],
)
def test_a_fault_gets_one_line_and_writes_nothing(line, content, status, cause):
    result = run(f"classify t.csv {line}", content)
    assert (result.exit_code, result.stderr.count("\n")) == (status, 1)
    assert cause in result.stderr
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("t.csv", content)]


def filled(line, cells, classes=("cat", "dog"), known=60):
    """Classify rows that differ in one column, whose later half holds the second class."""
    order = np.random.default_rng(0).permutation(len(cells))
    truth = [classes[2 * row // len(cells)] for row in order]
    with Path("t.csv").open("w", newline="") as file:
        rows = (
            [cells[row][at >= known], at % 7, truth[at] * (at < known)]
            for at, row in enumerate(order)
        )
        csv.writer(file).writerows([["value", "noise", "kind"], *rows])
    result = run(f"classify t.csv --label kind -o out.csv {line}")
    if result.exit_code:
        return result, None
    written = list(csv.reader(Path("out.csv").read_text().splitlines()))[1:]
    return result, [(row[2], label) for row, label in zip(written, truth, strict=True)]


AMOUNTS = [n / 37 + 9 * (n >= 50) for n in range(100)]
DAYS = [date(2023, 11, 1) + timedelta(n + 90 * (n >= 50)) for n in range(100)]


def serial(day):
    return (day - date(1899, 12, 30)).days


@pytest.mark.parametrize(
    "form", ["{:.3f} kg", "{:.2f}mm", "{:.1f} °C", "{:.2e} µg/m³", "USD {:.2f}", "{:.3f} m2"]
)
def test_numbers_with_one_unit_are_numbers(form):
    result, labels = filled("", [(form.format(amount),) * 2 for amount in AMOUNTS])
    assert all(found == true for found, true in labels) and not result.stderr


@pytest.mark.parametrize("every", [2, 50])
def test_two_units_in_a_column_are_refused(every):
    cells = [(f"{x:.3f} {'kg' if n % every else 'lb'}",) * 2 for n, x in enumerate(AMOUNTS)]
    assert "use one unit" in filled("", cells)[0].stderr


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%Y-%m-%dT08:30:00Z"],
)
@pytest.mark.parametrize("written_first", [True, False])
def test_written_dates_meet_serial_numbers(form, written_first):
    cells = [(day.strftime(form), serial(day))[:: 1 if written_first else -1] for day in DAYS]
    result, labels = filled("", cells)
    assert all(found == true for found, true in labels) and not result.stderr


def test_dates_that_can_be_read_two_ways_need_an_option_beside_numbers():
    days = [date(2024, 1 + 6 * (n >= 50), 1 + n % 12) for n in range(100)]
    cells = [(f"{day:%d/%m/%Y}", serial(day)) for day in days]
    assert "--day-first" in filled("", cells)[0].stderr
    assert all(found == true for found, true in filled("--day-first", cells)[1])


@pytest.mark.parametrize(
    "cells",
    [
        [(f"{day:%Y%m%d}", serial(day)) for day in DAYS],
        [("small", "klein")] * 50 + [("large", "gross")] * 50,
    ],
)
def test_a_column_that_is_written_otherwise_in_the_rows_to_fill_is_named(cells):
    assert "unlike all labelled rows in 'value'" in filled("", cells)[0].stderr


@pytest.mark.parametrize(
    ("name", "written"),
    [("=1+1", "'=1+1"), ("@home", "'@home"), ("-ve", "'-ve"), ("-1", "-1"), ("+", "+")],
)
def test_filled_cells_stay_text_and_read_back_as_the_same_class(name, written):
    _, labels = filled("", [(amount,) * 2 for amount in AMOUNTS], (name, "b"))
    assert {found for found, true in labels[:60] if true == name} == {name}
    assert {found for found, true in labels[60:] if true == name} == {written}
    record = json.loads(run("classify out.csv --label kind --validate --lambda 0 --json").stdout)
    assert (record["classes"], record["validation"]["accuracy"]) == ([name, "b"], 1)


def test_labels_that_differ_in_capitals_are_one_class_unless_they_are_text():
    content, line = gappy(("yes", "non")).replace("yes", "Yes", 3), "classify t.csv --label kind"
    result = run(f"{line} --json", content)
    assert json.loads(result.stdout)["classes"] == ["non", "yes"] and "'Yes'" in result.stderr
    assert len(json.loads(run(f"{line} --text kind --json").stdout)["classes"]) == 3


def python(code, *arguments, **options):
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, capture_output=True, text=True, **options)


def test_a_pipe_carries_only_the_table():
    arguments = ["classify", "-", "--label", "kind", "-o", "-"]
    assert (
        python("from hncseg.cli.main import run; run()", *arguments, input=gappy()).stdout
        == table()
    )


@pytest.mark.parametrize("code", ["from hncseg.cli.main import run; run()", "hncseg.SNC"])
def test_without_the_extra_the_install_command_is_given(code):
    result = python(
        f"import sys, hncseg; sys.modules['sklearn'] = None; {code}", "cluster", "t.csv"
    )
    assert "pip install" in result.stderr.splitlines()[-1]
    assert "[tables]" in result.stderr.splitlines()[-1]
