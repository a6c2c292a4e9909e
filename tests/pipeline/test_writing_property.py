"""Whatever runs, kills, edits and moves follow each other, nothing is lost and nothing is stale.

The work is a stand-in whose results spell out what made them, which is the oracle.
"""

import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Barrier
from unittest.mock import patch

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from hncseg.batch.hints import BatchHints
from hncseg.batch.inputs import Input
from hncseg.batch.plan import plan
from hncseg.batch.run import run_plan
from hncseg.pipeline import writing
from hncseg.pipeline.job import Encoded, Job, Outcome, Outputs
from tests.pictures import tree

KINDS = {"mask": ".png", "csv": ".csv"}
DAYS, NAMES = st.sampled_from("ab"), st.sampled_from(["x_mask.png", "x_csv.csv", "kept.png"])


def spelled(kind, content, beta):
    return b"made: " + content + f" {kind} {beta}".encode()


def work(job):
    content, beta = job.source.read_bytes(), job.options["beta"]
    return Outcome({}, {k: Encoded(KINDS[k], spelled(k, content, beta)) for k in job.outputs.kinds})


def run(source, out, beta=1, kinds=tuple(KINDS), skip=False):
    template = Job(f"{__name__}:work", Outputs(out, "", kinds), options={"beta": beta})
    [(_, report)] = run_plan(plan([Input(str(source))], BatchHints(template), skip_existing=skip))
    return report


class Killed(BaseException):
    pass


class Project(RuleBasedStateMachine):
    """Two days' inputs, both called x.png, and one folder for results."""

    def __init__(self):
        super().__init__()
        self.top, self.numbers = Path(tempfile.mkdtemp()), count(100)  # so that sizes are alike
        self.root, self.made_by_user = self.top / "first", {}
        for day in "ab":
            (self.root / day).mkdir(parents=True)
            self.change_an_input(day)
        self.out.mkdir()

    def teardown(self):
        shutil.rmtree(self.top)

    @property
    def out(self):
        return self.root / "out"

    @rule(day=DAYS)
    def change_an_input(self, day):
        path = self.root / day / "x.png"
        path.write_text(f"{day}{next(self.numbers)}")
        os.utime(path, (0, 0))  # as an archive or a camera with a flat battery leaves it

    @rule(
        day=DAYS,
        beta=st.sampled_from([1, 2]),
        kinds=st.sampled_from([("mask",), ("mask", "csv")]),
        skip=st.booleans(),
        renames_to_live=st.sampled_from([0, 1, 2, 3, 99, 99, 99]),
    )
    def segment(self, day, beta, kinds, skip, renames_to_live):
        source, before, renames = self.root / day / "x.png", tree(self.out), count()
        wanted = {f"x_{k}{KINDS[k]}": spelled(k, source.read_bytes(), beta) for k in kinds}
        own = {
            name for name, content in before.items() if content.startswith(f"made: {day}".encode())
        }

        def rename(*paths, rename=os.replace):
            if next(renames) == renames_to_live:
                raise Killed
            rename(*paths)

        report = None
        with patch("os.replace", rename), suppress(Killed):
            report = run(source, self.out, beta, kinds, skip)
        after = tree(self.out)
        for name, content in before.items():
            assert after[name] == content or (name in own and after[name] == wanted[name])
        if report and report.status == "error":
            assert after == before
            assert any(name in before.keys() - own or name in self.made_by_user for name in wanted)
        elif report:
            assert wanted.items() <= after.items()
            assert run(source, self.out, beta, kinds, skip=True).status == "skipped"
            for name in wanted:  # what a run would write byte for byte is its own again
                self.made_by_user.pop(name, None)

    @rule(name=NAMES)
    def put_a_file(self, name):
        self.made_by_user[name] = f"mine: {next(self.numbers)} 1 mask".encode()
        (self.out / name).write_bytes(self.made_by_user[name])
        os.utime(self.out / name, (next(self.numbers),) * 2)

    @rule(old=NAMES, new=NAMES)
    def rename_a_file(self, old, new):
        if (self.out / old).exists() and not (self.out / new).exists():
            (self.out / old).rename(self.out / new)
            self.made_by_user.pop(old, None)
            self.made_by_user[new] = (self.out / new).read_bytes()

    @rule(name=NAMES)
    def delete_a_file(self, name):
        (self.out / name).unlink(missing_ok=True)
        self.made_by_user.pop(name, None)

    @rule(copy=st.sampled_from([os.link, shutil.copy2]))
    def move_or_copy_everything(self, copy):
        self.root = shutil.copytree(
            self.root, self.top / str(next(self.numbers)), copy_function=copy
        )

    @invariant()
    def every_byte_of_the_users_is_there(self):
        for name, content in self.made_by_user.items():
            assert content.startswith(b"made") or (self.out / name).read_bytes() == content


TestProject = Project.TestCase
TestProject.settings = settings(
    max_examples=60, stateful_step_count=30, deadline=None, derandomize=True, database=None
)


def test_of_two_runs_that_race_for_a_name_one_is_refused(tmp_path, monkeypatch):
    both_have_looked, locked = Barrier(2), writing.locked

    def locked_at_once(folder):
        both_have_looked.wait(30)
        return locked(folder)

    monkeypatch.setattr(writing, "locked", locked_at_once)
    monkeypatch.setattr("hncseg.batch.run.remove_partials", lambda *_, **__: None)
    sources = [tmp_path / day / "x.png" for day in "ab"]
    for source in sources:
        source.parent.mkdir()
        source.write_text(source.parent.name)
    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(run, sources, [tmp_path / "out"] * 2))
    [winner] = [Path(report.name) for report in reports if report.status == "ok"]
    assert set(tree(tmp_path / "out").values()) == {
        spelled(k, winner.read_bytes(), 1) for k in KINDS
    }
