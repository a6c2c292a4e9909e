import shlex

import pytest

from hncseg.cli.edit import plan_pictures
from hncseg.pipeline.job import Reading
from hncseg.web.app import create_app
from hncseg.web.gallery import Gallery
from hncseg.web.guard import Guard
from tests.pictures import hncseg

PORT = 8765


class Page:
    """Asks the app what the page would, without a socket."""

    def __init__(self, *names, output="out", reading=Reading(), **options):  # noqa: B008
        self.guard = Guard(PORT)
        app = create_app(Gallery(plan_pictures(names, output, reading, options)), self.guard)
        app.config["SERVER_NAME"] = f"127.0.0.1:{PORT}"
        self.client, self.revision = app.test_client(), None

    def get(self, path, **how):
        return self.client.get(f"/{self.guard.token}/{path}", **how)

    def post(self, path, **how):
        return self.client.post(f"/{self.guard.token}/{path}", **how)

    def open(self, number=0):
        about = self.get(f"pictures/{number}").json
        self.revision = (about.get("earlier") or {}).get("revision")
        return about

    def ask(self, route, number=0, *, strokes=(), box=None, base=None, beta=0, **more):
        sketch = {"base": base, "strokes": strokes, "box": box}
        return self.post(f"pictures/{number}/{route}", json={"sketch": sketch, "beta": beta} | more)

    def save(self, number=0, **what):
        response = self.ask("save", number, revision=self.revision, **what)
        self.revision = response.json.get("revision", self.revision)
        return response


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Opens pictures of an empty working folder."""
    monkeypatch.chdir(tmp_path)
    return Page


@pytest.fixture
def run_shown():
    """Runs a command that the editor shows."""

    def run(command):
        program, *arguments = shlex.split(command)
        assert program == "hncseg"
        done = hncseg(*arguments)
        assert done.code == 0, done.stderr

    return run
