// The picture with its layers, and the controls that zoom it.

import { painter } from "../canvas.js";
import { $, chosen } from "../dom.js";
import { STOPS } from "./level-map.js";
import { drawMarks } from "./marks-layer.js";
import { drawMasks } from "./mask-layer.js";
import { Tools } from "./tools.js";
import { Viewport } from "./viewport.js";

const ZOOM_STEP = Math.SQRT2;
const PIXELATED_FROM = 3; // the zoom from which pixels are shown as squares

export class Stage {
  viewport = new Viewport($("stage"));
  #tools = new Tools(this.viewport);
  #look = {};
  #paintMasks = painter($("mask"), (context, matrix, work) =>
    drawMasks(context, matrix, work, this.#look),
  );
  #paintMarks = painter($("marks"), drawMarks);

  constructor() {
    $("zoom-in").onclick = () => this.viewport.zoom(ZOOM_STEP);
    $("zoom-out").onclick = () => this.viewport.zoom(1 / ZOOM_STEP);
    $("fit").onclick = () => this.viewport.fit();
    $("bare").ariaPressed = false;
    $("bare").onclick = () => ($("bare").ariaPressed = $("bare").ariaPressed !== "true");
    $("ramp").style.background = `linear-gradient(to right, ${STOPS})`;
  }

  /** Another page of the same file is shown where the last one was. */
  open(work, isSameFile) {
    const { width, height } = $("picture");
    if (!isSameFile || width !== work.width || height !== work.height) this.viewport.fit(work);
    this.show(work);
  }

  finishGesture() {
    this.#tools.finish("end");
  }

  show(work) {
    const { matrix, scale } = this.viewport;
    const image = work?.images.picture.value?.image;
    if (image && image !== $("picture")) {
      const { width, height } = work;
      $("picture").replaceWith(Object.assign(image, { id: "picture", width, height }));
    }
    $("picture").hidden = !image;
    $("picture").style.transform = matrix;
    $("picture").classList.toggle("magnified", scale >= PIXELATED_FROM);
    $("fit").textContent = `${Math.round(100 * scale)}%`;
    this.#look = work ? lookOf(work) : {};
    this.#paintMasks(matrix, work, ...Object.values(this.#look));
    const { shown, object } = work ?? {};
    this.#paintMarks(matrix, work, shown, work?.images.marksUnder(shown), object?.label);
    this.#tools.show(work);
  }
}

function lookOf({ answers, images, sketch, object }) {
  const [view, cutout] = [chosen("view"), images.cutout.value];
  const isSoft = view === "cutout" && cutout && cutout.exact.masks === answers.masks;
  return {
    view,
    backdrop: chosen("backdrop"),
    masks: view === "stored" ? images.stored.value : answers.masks,
    objects: sketch.objects,
    selected: object?.label,
    chain: view === "levels" && answers.chain,
    cutout: isSoft && cutout.bitmap,
  };
}
