"""What --model promises without any network. tests/models has the rest."""

import subprocess
import sys

import numpy as np
import pytest

from hncseg.batch import pool
from hncseg.image.costs.prompts import MOST_POINTS, points_by_part, points_on
from hncseg.pipeline.job import Job, Outputs
from tests.pictures import hncseg, save


def run(code, tmp_path, *options):
    arguments = ["segment", str(save(tmp_path / "a.png")), "-o", str(tmp_path / "out"), *options]
    script = (
        f"import sys; from hncseg.cli.main import main; {code.format(run=f'main({arguments})')}"
    )
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)


def test_without_the_extra_one_line_gives_the_install_command(tmp_path):
    done = run("sys.modules['torch'] = None; {run}", tmp_path, "--model", "fast")
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert "pip install" in done.stderr and "[models]" in done.stderr


def test_without_a_model_nothing_needs_torch_or_the_hub(tmp_path):
    absent = "sys.modules.update(dict.fromkeys(['torch', 'transformers', 'huggingface_hub']))"
    assert run(absent + "; {run}", tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--model fast --instances", "not for instances"),
        ("--model fast --regions 3", "not for regions"),
        ("--model fast --criterion nc", "not for a plain criterion"),
        ("--weights other", "add --model"),
        ("--device cpu", "add --model"),
    ],
)
def test_a_mode_that_it_cannot_serve_is_refused(tmp_path, options, reason):
    refused = hncseg("segment", save(tmp_path / "a.png"), "-o", tmp_path, *options.split())
    assert refused.code == 2 and reason in refused.stderr


def test_workers_fit_the_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(pool, "available_cores", lambda: 16)
    sizes = []
    for free, model in (5e9, None), (5e9, "best"), (1e8, "fast"), (1e12, "fast"):
        monkeypatch.setattr(pool, "free_bytes", lambda free=free: free)
        sizes.append(pool.usual_size(Job("", Outputs(tmp_path, "", ()), options={"model": model})))
    assert sizes == [16, 2, 1, 16]


def test_a_dab_is_one_point_and_a_stroke_several_that_lie_on_it():
    marked = np.zeros((100, 100), bool)
    marked[10:15, 10:15] = marked[60, 5:95] = True
    stroke, dab = points_by_part(marked)
    assert dab.tolist() == [[0.125, 0.125]]
    assert 3 <= len(stroke) <= 6 and marked[*(100 * stroke).astype(int).T].all()
    marked[30, ::5] = True
    assert len(points_on(marked)) == MOST_POINTS
