from contextlib import ExitStack
from threading import Thread

import pytest

from hncseg.cli.edit import gallery_of
from hncseg.web.server import Server
from tests.pictures import save
from tests.web.browser.driver import Editor, chromium
from tests.web.browser.scene import scene


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


class Servers:
    """Starts editors, and stops them."""

    def __init__(self):
        self._running = []

    def __call__(self, *names, port=0, **options):
        server = Server(gallery_of(names or ["scene.png"], "out", **options), port)
        Thread(target=server.http.serve_forever, args=[0.02]).start()
        self._running.append(server)
        return server.guard.address

    def stop(self):
        while self._running:
            self._running.pop().http.shutdown()


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Serves pictures of a working folder that holds scene.png, and returns the address."""
    monkeypatch.chdir(tmp_path)
    save("scene.png", scene())
    yield (servers := Servers())
    servers.stop()


@pytest.fixture
def new_page(browser):
    """Opens pages, and fails the test if a script on one of them throws."""
    errors = []
    with ExitStack() as stack:

        def open_page(**device):
            context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | device)
            page = stack.enter_context(context).new_page()
            page.on("pageerror", lambda error: errors.append(error))
            return page

        yield open_page
    assert not errors


@pytest.fixture
def editor(serve, new_page):
    return Editor(new_page(), serve())
