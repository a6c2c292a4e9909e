// The picture with its layers, and the controls that zoom it.

import { imageAddress } from "../api.js";
import { painter } from "../canvas.js";
import { $, chosen } from "../dom.js";
import { drawMarks } from "./marks-layer.js";
import { drawMask } from "./mask-layer.js";
import { Tools } from "./tools.js";
import { Viewport } from "./viewport.js";

const ZOOM_STEP = Math.SQRT2;
const PIXELATED_FROM = 3; // the zoom from which pixels are shown as squares

/** Decode what the stage needs of a picture, so that it can be shown all at once. */
export async function loadImages(number, { earlier }) {
  const base = earlier?.sketch.base;
  const addresses = [imageAddress(number), base && `data:image/png;base64,${base}`];
  const images = await Promise.all(addresses.map((address) => address && loaded(address)));
  return { picture: images[0], base: images[1] };
}

function loaded(src) {
  return new Promise((resolve, reject) => {
    const image = Object.assign(new Image(), { src, alt: "", onload: () => resolve(image) });
    image.onerror = () => reject(new Error("the browser cannot show this picture"));
  });
}

export class Stage {
  viewport = new Viewport($("stage"));
  #tools = new Tools(this.viewport);
  #paintMask = painter($("mask"), drawMask);
  #paintMarks = painter($("marks"), drawMarks);
  #base = null;

  constructor() {
    $("zoom-in").onclick = () => this.viewport.zoom(ZOOM_STEP);
    $("zoom-out").onclick = () => this.viewport.zoom(1 / ZOOM_STEP);
    $("fit").onclick = () => this.viewport.fit();
  }

  open({ width, height }, { picture, base }) {
    $("picture").replaceWith(Object.assign(picture, { id: "picture", width, height }));
    this.#base = base;
    this.viewport.fit({ width, height });
  }

  show(work) {
    const { matrix, scale } = this.viewport;
    $("picture").hidden = !work;
    $("picture").style.transform = matrix;
    $("picture").classList.toggle("magnified", scale >= PIXELATED_FROM);
    $("fit").textContent = `${Math.round(100 * scale)}%`;
    this.#paintMask(matrix, work, work?.mask, chosen("view"));
    this.#paintMarks(matrix, work, work?.preview ?? work?.sketch, this.#base);
    this.#tools.show(work);
  }
}
