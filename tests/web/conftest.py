import shlex
from pathlib import Path

import pytest

from hncseg.cli.edit import gallery_of
from hncseg.web.app import create_app
from hncseg.web.guard import Guard
from tests.pictures import hncseg, tree
from tests.web.sketches import sketch_of

PORT = 8765


class Page:
    """Asks the app what the page would, without a socket."""

    def __init__(self, *names, output="out", **options):
        self.guard = Guard(PORT)
        app = create_app(gallery_of(names, output, **options), self.guard)
        app.config["SERVER_NAME"] = f"127.0.0.1:{PORT}"
        self.client, self.revision, self.picture, self.query = app.test_client(), None, None, {}

    def get(self, path, **how):
        return self.client.get(f"/{self.guard.token}/{path}", query_string=self.query, **how)

    def post(self, path, **how):
        return self.client.post(f"/{self.guard.token}/{path}", query_string=self.query, **how)

    def open(self, number=0, page=None):
        self.query = {} if page is None else {"page": page}
        about = self.get(f"pictures/{number}").json
        self.revision = (about.get("earlier") or {}).get("revision")
        self.picture = about.get("picture")
        return about

    def ask(self, route, number=0, sent=None, **sketch):
        body = {"sketch": sketch_of(**sketch), "picture": self.picture, "object": 0}
        return self.post(f"pictures/{number}/{route}", json=body | (sent or {}))

    def save(self, number=0, replace=None, **sketch):
        sent = {"revision": self.revision, "replace": replace}
        response = self.ask("save", number, sent, **sketch)
        self.revision = response.json.get("revision", self.revision)
        return response

    def is_saved(self, number=0):
        """Which the list and the open picture must agree on."""
        saved = self.get(f"pictures/{number}/status").json["saved"]
        assert saved == (self.get("standings").json.get(str(number), {}).get("state") == "saved")
        return saved


@pytest.fixture(autouse=True)
def own_state_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Opens pictures of an empty working folder."""
    monkeypatch.chdir(tmp_path)
    return Page


@pytest.fixture
def assert_reproduced():
    """Deletes a save's results, and checks that the command which it shows brings them back."""

    def check(saved):
        before = tree(".")
        for result in saved["files"]:
            if not result.endswith(("_scribbles.png", ".json", "s.csv")):
                Path(result).unlink()
        program, *arguments = shlex.split(saved["command"])
        assert program == "hncseg"
        done = hncseg(*arguments)
        assert done.code == 0, done.stderr
        assert tree(".") == before

    return check
