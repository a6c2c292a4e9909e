// Where the picture lies on the stage. Emits "change".

import { clamp } from "../clamp.js";

const MARGIN = 16;
const BUTTON_ROOM = 48; // under a fitted picture, for the view and zoom buttons
const MAX_SCALE = 40;
const KEPT_IN_SIGHT = 48; // pixels of the picture that panning leaves on the stage

export class Viewport extends EventTarget {
  /** From picture to stage coordinates. It is replaced, never changed. */
  matrix = new DOMMatrix();
  #stage;
  #picture = { width: 1, height: 1 };
  #fitted = true;

  constructor(stage) {
    super();
    this.#stage = stage;
    new ResizeObserver(() => (this.#fitted ? this.fit() : this.pan(0, 0))).observe(stage);
  }

  get scale() {
    return this.matrix.a;
  }

  get middle() {
    return new DOMPoint(this.#stage.clientWidth / 2, this.#stage.clientHeight / 2);
  }

  /** The stage coordinates of a pointer event. */
  locate({ clientX, clientY }) {
    const { left, top } = this.#stage.getBoundingClientRect();
    return new DOMPoint(clientX - left, clientY - top);
  }

  toPicture(point) {
    return this.matrix.inverse().transformPoint(point);
  }

  fit(picture = this.#picture) {
    this.#picture = { width: picture.width, height: picture.height };
    const scale = this.#fittingScale();
    const { x, y } = this.middle;
    this.#place(
      scale,
      x - (scale * picture.width) / 2,
      y - (scale * picture.height + BUTTON_ROOM) / 2,
    );
    this.#fitted = true;
  }

  pan(dx, dy) {
    this.#place(this.scale, this.matrix.e + dx, this.matrix.f + dy);
  }

  zoom(factor, { x, y } = this.middle) {
    const scale = clamp(this.scale * factor, Math.min(this.#fittingScale() / 2, 1), MAX_SCALE);
    const ratio = scale / this.scale;
    this.#place(scale, x + (this.matrix.e - x) * ratio, y + (this.matrix.f - y) * ratio);
  }

  #fittingScale() {
    const room = (length) => Math.max(length - 2 * MARGIN, 1);
    const across = room(this.#stage.clientWidth) / this.#picture.width;
    const down = room(this.#stage.clientHeight - BUTTON_ROOM) / this.#picture.height;
    return Math.min(across, down, MAX_SCALE);
  }

  #place(scale, left, top) {
    const inSight = (at, size, room) =>
      clamp(at, KEPT_IN_SIGHT - scale * size, room - KEPT_IN_SIGHT);
    const x = inSight(left, this.#picture.width, this.#stage.clientWidth);
    const y = inSight(top, this.#picture.height, this.#stage.clientHeight);
    this.matrix = new DOMMatrix([scale, 0, 0, scale, x, y]);
    this.#fitted = false;
    this.dispatchEvent(new Event("change"));
  }
}
