"""The editor's routes."""

import base64
import logging
import mimetypes
from typing import Any

from flask import Blueprint, Flask, abort, current_app, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from hncseg.errors import HncsegError, InputError
from hncseg.image.modes.odds_chain import BETA_RANGE
from hncseg.web import saving
from hncseg.web.document import Document
from hncseg.web.gallery import Gallery
from hncseg.web.guard import Guard
from hncseg.web.scribbles import read_earlier, scribbles_path
from hncseg.web.sketch import Sketch, checked_number

BINARY = {"Content-Type": "application/octet-stream"}

api = Blueprint("api", __name__)


def create_app(gallery: Gallery, guard: Guard) -> Flask:
    """Return the editor as a WSGI application."""
    mimetypes.add_type("text/javascript", ".js")  # which Windows may have as plain text
    app = Flask(__name__, static_url_path=f"/{guard.token}/static", template_folder="static")
    app.config["GALLERY"] = gallery
    guard.protect(app)
    app.add_url_rule("/", "page", lambda: render_template("index.html", root=guard.token))
    app.register_blueprint(api, url_prefix=f"/{guard.token}")
    app.register_error_handler(Exception, _explained)
    return app


@api.get("/pictures")
def pictures() -> ResponseReturnValue:
    """List the pictures, and which of them have saved work."""
    listed = [{"name": j.name, "saved": scribbles_path(j).is_file()} for j in _gallery().jobs]
    return {"pictures": listed, "betaRange": BETA_RANGE}


@api.get("/pictures/<int:number>")
def picture(number: int) -> ResponseReturnValue:
    """Give a picture's size, its earlier work, and what the user should know before drawing."""
    document, earlier, warning = _gallery().open(_checked(number)), None, None
    try:
        earlier = _earlier_work(document)
    except InputError as error:
        warning = f"the scribbles in {scribbles_path(document.job).name} cannot be used: {error}"
    try:
        saving.check_writable(document.job)
    except InputError as error:
        warning = str(error)
    height, width = document.raster.shape
    return {"width": width, "height": height, "earlier": earlier, "warning": warning}


@api.get("/pictures/<int:number>/image")
def image(number: int) -> ResponseReturnValue:
    """Give the picture to draw on."""
    content, media_type = _document(number).shown()
    return content, {"Content-Type": media_type}


@api.post("/pictures/<int:number>/levels")
def levels(number: int) -> ResponseReturnValue:
    """Give the level image of a sketch, as float32 rows."""
    grid = _document(number).levels(Sketch.from_json(_sent("sketch")))
    return grid.astype("<f4").tobytes(), BINARY | {"Grid-Width": str(grid.shape[1])}


@api.post("/pictures/<int:number>/outline")
def outline(number: int) -> ResponseReturnValue:
    """Give the mask that a save would write, as the uint32 crossings of its rows."""
    sketch, beta = Sketch.from_json(_sent("sketch")), checked_number(_sent("beta"))
    return _document(number).crossings(sketch, beta).astype("<u4").tobytes(), BINARY


@api.post("/pictures/<int:number>/save")
def save(number: int) -> ResponseReturnValue:
    """Save, unless that would replace work that the page has not seen or been told to replace."""
    sketch, beta = Sketch.from_json(_sent("sketch")), checked_number(_sent("beta"))
    document, agreed = _document(number), _sent("replace")
    with _gallery().saving:
        try:
            return saving.save(document, sketch, beta, _sent("revision"), agreed)._asdict()
        except saving.AtRiskError as error:
            return {"error": "saving would replace other work", "atRisk": error.paths}, 409


def _gallery() -> Gallery:
    return current_app.config["GALLERY"]


def _document(number: int) -> Document:
    return _gallery().opened(_checked(number))


def _checked(number: int) -> int:
    if number >= len(_gallery().jobs):
        abort(404, f"There is no picture {number}.")
    return number


def _sent(name: str) -> Any:
    body = request.get_json()
    return body.get(name) if isinstance(body, dict) else None


def _earlier_work(document: Document) -> dict[str, Any] | None:
    if (earlier := read_earlier(document)) is None:
        return None
    base = earlier.base and base64.b64encode(earlier.base).decode()
    return {
        "sketch": {"base": base, "strokes": [], "box": earlier.record.box},
        "beta": earlier.record.beta,
        "revision": earlier.revision,
        "otherPicture": earlier.record.picture not in (None, document.fingerprint),
    }


def _explained(error: Exception) -> ResponseReturnValue:
    """Answer any failure with one line for the page to show."""
    if isinstance(error, HTTPException):
        return jsonify(error=error.description), error.code or 500
    if isinstance(error, HncsegError | OSError):
        return jsonify(error=str(error)), 400 if isinstance(error, InputError) else 500
    line = f"a fault in hncseg ({type(error).__name__}: {error})"
    logging.getLogger("hncseg").error("Error: %s", line)
    return jsonify(error=line), 500
