from contextlib import ExitStack
from threading import Thread

import pytest

from hncseg.cli.edit import plan_pictures
from hncseg.pipeline.job import Reading
from hncseg.web.gallery import Gallery
from hncseg.web.server import Server
from tests.pictures import save
from tests.web.browser.driver import Editor, chromium
from tests.web.browser.scene import scene


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Serves pictures of a working folder that holds scene.png, and returns the address."""
    monkeypatch.chdir(tmp_path)
    save("scene.png", scene())
    with ExitStack() as stack:

        def start(*names):
            server = Server(Gallery(plan_pictures(names or ["scene.png"], "out", Reading(), {})))
            Thread(target=server.http.serve_forever, args=[0.02]).start()
            stack.callback(server.http.shutdown)
            return server.guard.address

        yield start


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
