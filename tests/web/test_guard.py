import pytest

from hncseg.web.guard import MAX_REQUEST_BYTES
from tests.pictures import save, tree
from tests.web.sketches import sketch_of

POSTED = ("image", "marks", "levels", "outline", "cutout", "draft", "save")
ROUTES = [
    *(("GET", path) for path in ("static/main.js", "pictures", "standings", "activity")),
    *(("GET", path) for path in ("pictures/0", "pictures/0/status")),
    *(("POST", f"pictures/0/{name}") for name in POSTED),
]
BODY = {"sketch": sketch_of(), "object": 0}


@pytest.fixture
def page(edit):
    return edit(str(save("cat.png")))


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_each_route_needs_the_token_the_host_and_the_origin(page, method, path):
    def status(token, **headers):
        address = f"/{token}/{path}" if token else f"/{path}"
        with page.client.open(address, method=method, json=BODY, headers=headers) as response:
            return response.status_code

    token = page.guard.token
    assert {status(wrong) for wrong in ("", token[:-1], token + "x", "é")} == {403}
    assert {status(token, Host=host) for host in ("other.test:8765", "127.0.0.1:1")} == {403}
    origins = ("http://other.test", "http://127.0.0.1:1", "https://127.0.0.1:8765", "null")
    assert {status(token, Origin=origin) for origin in origins} == {403}
    assert list(tree(".")) == ["cat.png"]
    assert status(token, Origin="http://127.0.0.1:8765") == 200
    assert status(token, Host="localhost:8765", Origin="http://localhost:8765") in (200, 409)


def test_the_page_needs_the_token_and_a_refusal_does_not_tell_it(page):
    for address in ("/", "/?token=", "/?token=wrong", "/favicon.ico", "//", "/static//main.js"):
        refused = page.client.get(address)
        assert refused.status_code == 403
        assert page.guard.token not in f"{refused.text} {refused.headers}"
    answer = page.client.get(page.guard.address)
    assert answer.status_code == 200
    assert "default-src 'self'" in answer.headers["Content-Security-Policy"]
    assert "Set-Cookie" not in answer.headers


def test_the_address_given_to_a_browser_works_once(page):
    address = page.guard.one_time_address()
    assert page.guard.token not in address
    assert page.client.get(address).location == page.guard.address
    assert page.client.get(address).status_code == 403


def test_a_large_request_is_refused(page):
    refused = page.post("pictures/0/levels", json=BODY | {"more": "x" * MAX_REQUEST_BYTES})
    assert refused.status_code == 413


def test_a_form_is_refused(page):
    assert page.post("pictures/0/save", data={"sketch": "{}"}).status_code == 415


@pytest.mark.parametrize(
    "path",
    ["pictures/1", "pictures/-1", "pictures/cat.png", "static/../app.py", "static/..%2fapp.py"],
)
def test_only_the_given_pictures_and_the_page_can_be_read(page, path):
    save("dog.png")
    assert page.get(path).status_code == 404
