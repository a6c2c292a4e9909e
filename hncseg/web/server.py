"""Serving the editor on this machine only."""

import logging
import os
import socket

from werkzeug.serving import make_server

from hncseg.errors import HncsegError
from hncseg.web.app import create_app
from hncseg.web.gallery import Gallery
from hncseg.web.guard import HOST, Guard


class Server:
    """Listens from the moment it is made, on `port` or else on any that is free."""

    def __init__(self, gallery: Gallery, port: int = 0) -> None:
        try:  # Werkzeug would print its own advice and exit
            listener = socket.create_server((HOST, port))
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise HncsegError(f"cannot listen on port {port}: {cause}") from error
        with listener:
            port = listener.getsockname()[1]
            self.gallery, self.guard = gallery, Guard(port)
            app = create_app(gallery, self.guard)
            self.http = make_server(HOST, port, app, threaded=True, fd=listener.fileno())

    def run(self) -> None:
        """Answer requests until Ctrl-C, and then let a save that has begun finish."""
        logging.getLogger("werkzeug").setLevel(logging.CRITICAL)  # its log would show the token
        self.http.serve_forever()
        self.gallery.saving.acquire()
