"""The editor's routes."""

import json
import logging
import mimetypes
from typing import Any

import numpy as np
from flask import Blueprint, Flask, abort, current_app, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from hncseg.errors import HncsegError, InputError
from hncseg.image.modes.odds_chain import BETA_RANGE
from hncseg.io.caption import checked_number
from hncseg.io.images import read_labels
from hncseg.io.raster import Raster
from hncseg.web import saving, showing
from hncseg.web.about import about_folder, about_picture, status_of
from hncseg.web.disk import result_path
from hncseg.web.gallery import Address, ChangedError, Gallery
from hncseg.web.guard import Guard
from hncseg.web.sketch import Sketch
from hncseg.web.solver import Solver

BINARY, PNG = {"Content-Type": "application/octet-stream"}, {"Content-Type": "image/png"}
DRAFT = ("picture", "width", "height", "revision", "sketch")

api = Blueprint("api", __name__)


def create_app(gallery: Gallery, guard: Guard) -> Flask:
    """Return the editor as a WSGI application."""
    mimetypes.add_type("text/javascript", ".js")  # which Windows may have as plain text
    app = Flask(__name__, static_url_path=f"/{guard.token}/static", template_folder="static")
    app.config["GALLERY"] = gallery
    guard.protect(app)
    facts = {"root": guard.token, "mode": gallery.mode, "betas": BETA_RANGE}
    app.add_url_rule("/", "page", lambda: render_template("index.html", **facts))
    app.register_blueprint(api, url_prefix=f"/{guard.token}")
    app.register_error_handler(Exception, _explained)
    return app


@api.get("/pictures")
def pictures() -> ResponseReturnValue:
    """List the pictures."""
    return about_folder(_gallery())


@api.get("/standings")
def standings() -> ResponseReturnValue:
    """Say which pictures have work, which takes longer than listing them; or if `only` one has."""
    numbers, only = range(len(_gallery().plan.images)), request.args.get("only", type=int)
    return jsonify(_gallery().standings(numbers if only is None else numbers[only : only + 1]))


@api.get("/activity")
def activity() -> ResponseReturnValue:
    """Say what a slow answer waits for."""
    return {"text": str(_gallery().activity)}


@api.get("/pictures/<int:number>")
def picture(number: int) -> ResponseReturnValue:
    """Open a picture."""
    return about_picture(_gallery(), *_address(number))


@api.get("/pictures/<int:number>/status")
def status(number: int) -> ResponseReturnValue:
    """Say what the disk holds now, once a save that has begun is through."""
    with _gallery().saving:
        return status_of(_gallery(), _address(number))


@api.post("/pictures/<int:number>/image")
def image(number: int) -> ResponseReturnValue:
    """Give the picture to draw on, and the contrast that it has by itself."""
    rgb, contrast = _shown(_solver(number, _sketch()))
    content, media_type = showing.encode_shown(rgb)
    return content, {"Content-Type": media_type, "Contrast": json.dumps(contrast._asdict())}


@api.post("/pictures/<int:number>/marks")
def marks(number: int) -> ResponseReturnValue:
    """Give the very pixels that a sketch marks."""
    sketch = _sketch()
    return sketch.caption.encode(_solver(number, sketch).document.scribbles(sketch.drawing)), PNG


@api.post("/pictures/<int:number>/levels")
def levels(number: int) -> ResponseReturnValue:
    """Give the level image of one of a sketch's objects, as float32 rows."""
    if _gallery().mode != "objects":
        abort(404, "Only objects have levels.")
    sketch, chosen = _sketch(), abs(round(checked_number(_sent("object"))))
    with _gallery().turn_of(solver := _solver(number, sketch)):
        grid = solver.levels(sketch, chosen)
    return grid.astype("<f4").tobytes(), BINARY | {"Grid-Width": str(grid.shape[1])}


@api.post("/pictures/<int:number>/outline")
def outline(number: int) -> ResponseReturnValue:
    """Give the labels that a save would write, or nothing if a newer sketch has come meanwhile."""
    sketch = _sketch()
    with _gallery().turn_of(solver := _solver(number, sketch)):
        parts = solver.parts(sketch)
    return ("", 204) if parts is None else (showing.encode_outlines(parts), BINARY)


@api.post("/pictures/<int:number>/stored")
def stored(number: int) -> ResponseReturnValue:
    """Give the labels that are on disk, in the same form."""
    document = _solver(number, _sketch()).document
    path, limit = result_path(document.job), document.job.reading.max_megapixels
    if path is None:
        return "", 204
    if (labels := read_labels(path, max_megapixels=limit)).shape != document.raster.shape:
        return "", 204
    is_mask = path.name in document.job.outputs.names("mask")
    return showing.encode_outlines(labels != 0 if is_mask else labels.astype(np.uint32)), BINARY


@api.post("/pictures/<int:number>/cutout")
def cutout(number: int) -> ResponseReturnValue:
    """Give the soft cut-out."""
    solver = _solver(number, sketch := _sketch())
    with _gallery().activity.of("Softening the edge…"):
        if (solved := solver.solved(sketch)) is None:
            return "", 204
        return showing.encode_preview(_shown(solver)[0], solved.result), PNG


@api.post("/pictures/<int:number>/draft")
def draft(number: int) -> ResponseReturnValue:
    """Keep a sketch under a `name`, if it has one; then delete the drafts that it `replaces`."""
    gallery, sketch, (number, page) = _gallery(), _sketch(), _address(number)
    source, fixed = gallery.plan.images[number].path, gallery.template.reading.page
    page = fixed if page is None else page
    if not isinstance(replaces := _sent("replaces") or [], list):
        raise InputError("the drafts to replace are a list of names")
    if name := _sent("name"):
        gallery.drafts.keep(source, page, name, {key: _sent(key) for key in DRAFT})
    for each in replaces:
        gallery.drafts.drop(source, page, each)
    if not gallery.teacher:
        gallery.names.note(source, page, sketch.caption.objects)
    return {}


@api.post("/pictures/<int:number>/save")
def save(number: int) -> ResponseReturnValue:
    """Save, unless that would replace work that the page has not seen or been told to replace."""
    gallery, sketch = _gallery(), _sketch()
    solver, examples = _solver(number, sketch), gallery.teacher.folders if gallery.teacher else ()
    with gallery.turn_of(solver), gallery.saving:
        try:
            saved = saving.save(solver, sketch, examples, _sent("revision"), _sent("replace"))
        except saving.AtRiskError as error:
            return {"error": "saving would replace other work", "atRisk": error.paths}, 409
        return saved._asdict() | {"status": status_of(gallery, _address(number))}


def _gallery() -> Gallery:
    return current_app.config["GALLERY"]


def _address(number: int) -> Address:
    if number >= len(_gallery().plan.images):
        abort(404, f"There is no picture {number}.")
    page = request.args.get("page", type=int)
    return Address(number, page and abs(page))


def _sent(name: str) -> Any:
    body = request.get_json()
    return body.get(name) if isinstance(body, dict) else None


def _sketch() -> Sketch:
    return Sketch.from_json(_sent("sketch"), bool(_gallery().teacher))


def _solver(number: int, sketch: Sketch) -> Solver:
    return _gallery().solver(_gallery().open(_address(number), _sent("picture")), sketch.caption)


def _shown(solver: Solver) -> tuple[Raster, showing.Contrast]:
    own = showing.Contrast.of(solver.raster.picture)
    sent = {
        end: checked_number(_sent(end), 1e300) for end in own._fields[:2] if _sent(end) is not None
    }
    return showing.shown(solver.raster, own._replace(**sent)), own


def _explained(error: Exception) -> ResponseReturnValue:
    """Answer any failure with one line for the page to show."""
    if isinstance(error, HTTPException):
        return jsonify(error=error.description), error.code or 500
    if isinstance(error, ChangedError):
        return jsonify(error=str(error), changed=True), 409
    if isinstance(error, HncsegError | OSError):
        return jsonify(error=str(error)), 400 if isinstance(error, InputError) else 500
    line = f"a fault in hncseg ({type(error).__name__}: {error})"
    logging.getLogger("hncseg").error("Error: %s", line)
    return jsonify(error=line), 500
