"""Keeping other users of this machine, and other sites in this browser, out of the editor."""

import secrets
from contextlib import closing
from typing import cast

from flask import Flask, abort, redirect, request
from werkzeug import Response
from werkzeug.wsgi import FileWrapper

HOST = "127.0.0.1"
MAX_REQUEST_BYTES = 8 * 2**20  # half a million points of strokes
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """Admits only requests for this server, from its own page, that carry its token.

    The page has the token in its query. All else has it as the first folder of its path, which
    relative addresses inherit; a cookie would also be sent to every other port of this machine.
    """

    def __init__(self, port: int) -> None:
        self.token = secrets.token_urlsafe(24)
        self.address = f"http://{HOST}:{port}/?token={self.token}"
        self._port, self._tickets = port, set[str]()

    def one_time_address(self) -> str:
        """Return an address to start a browser with, since others can read its arguments."""
        ticket = secrets.token_urlsafe(24)
        self._tickets.add(ticket)
        return self.address.replace(self.token, ticket)

    def protect(self, app: Flask) -> None:
        """Check every request to the app, and restrict what a browser does with the answers."""
        app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
        app.before_request(self._admit)
        app.after_request(_restricted)

    def _admit(self) -> Response | None:
        host = request.headers.get("Host")
        if host not in (f"{HOST}:{self._port}", f"localhost:{self._port}"):
            abort(403, "This is not the editor's host.")
        if request.origin not in (None, f"http://{host}"):
            abort(403, "Only the editor's own page may ask.")
        token = request.path.split("/")[1] or request.args.get("token", "")
        if token in self._tickets:
            self._tickets.remove(token)
            return redirect(self.address)
        if not secrets.compare_digest(token.encode(), self.token.encode()):
            abort(403, "Open the address that hncseg edit printed, with its token.")
        return None


def _restricted(response: Response) -> Response:
    if response.direct_passthrough:  # Werkzeug leaves a file open if the browser hangs up
        with closing(cast(FileWrapper, response.response)) as file:
            response.data = b"".join(file)
    response.headers.update(HEADERS)
    return response
