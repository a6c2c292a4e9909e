import os
import re
import signal
import socket
import subprocess
import sys
import webbrowser
from pathlib import Path
from queue import Queue
from urllib.request import ProxyHandler, build_opener

import pytest

from hncseg.cli.edit import gallery_of
from hncseg.web.server import Server
from tests.pictures import hncseg, save


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("cat.png")


def test_it_prints_its_address_serves_the_page_and_stops_on_ctrl_c():
    command = [sys.executable, "-m", "hncseg", "edit", "cat.png", "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            address = process.stdout.readline()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32}\n", address)
            assert b"<canvas" in build_opener(ProxyHandler({})).open(address.strip()).read()
            process.send_signal(signal.SIGINT)
            messages = process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert process.returncode == 130
    assert "token" not in messages
    assert "Traceback" not in messages


def test_the_browser_is_started_without_the_token(monkeypatch):
    opened = Queue()
    monkeypatch.setattr(webbrowser, "open", opened.put)
    monkeypatch.setattr(Server, "run", lambda server: server.http.server_close())
    address = hncseg("edit", "cat.png").stdout.decode().strip()
    root, token = address.split("?token=")
    given = opened.get(timeout=10)
    assert given.startswith(root)
    assert token not in given


def test_it_listens_on_loopback_only():
    with Server(gallery_of(["cat.png"], "out")).http as http:
        assert http.socket.getsockname()[0] == "127.0.0.1"


def test_a_port_in_use_is_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        run = hncseg("edit", "cat.png", "--no-browser", "--port", port)
    assert run.code == 1
    assert run.stderr == f"Error: cannot listen on port {port}: Address already in use\n"


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["missing.png"], 2, "does not exist"),
        (["notes.txt"], 1, "notes.txt"),
        (["empty"], 1, "there is no image in this folder"),
        (["/dev/null"], 2, "files and folders"),
        (["cat.png", "-o", "mask.png"], 2, "-o takes a folder"),
        (["cat.png", "-o", "-"], 2, "-o takes a folder"),
        (["cat.png", "--neighbors", "5"], 2, "neighbors"),
        ([], 2, "Give a picture or a folder"),
        (["cat.png", "--review"], 2, "no results in hncseg-out"),
        (["cat.png", "--examples", "nowhere"], 2, "nowhere is not a folder"),
        (["cat.png", "--instances", "--examples"], 2, "takes one of"),
        (["cat.png", "--channel", "7"], 1, "no channel 7"),
        (["cat.png", "--page", "3"], 1, "there is no page 3"),
        (["cat.png", "--max-megapixels", "0.001"], 1, "--max-megapixels"),
    ],
)
def test_bad_input_is_refused_before_listening(arguments, code, cause):
    Path("notes.txt").write_text("no picture")
    Path("empty").mkdir()
    run = hncseg("edit", "--no-browser", *arguments)
    assert (run.code, run.stdout) == (code, b"")
    assert cause in run.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="names the browser in BROWSER")
def test_the_users_browser_is_started_and_reaches_the_page(tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f"""#!{sys.executable}
import sys, urllib.request as web
page = web.build_opener(web.ProxyHandler({{}})).open(sys.argv[1]).read()
print("shown" if b"<canvas" in page else "refused", flush=True)
""")
    browser.chmod(0o755)
    command = [sys.executable, "-m", "hncseg", "edit", "cat.png"]
    environment = os.environ | {"BROWSER": str(browser)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            assert [process.stdout.readline() for _ in range(2)][1] == "shown\n"
        finally:
            process.kill()
