// Decides what a press on the stage does, and shows that under the pointer.

import { $, chosen } from "../dom.js";
import { box, boxCursor } from "./box.js";
import { BRUSHES, brush, brushWidth } from "./brush.js";
import { Keys } from "./keys.js";
import { labelAt } from "./mask-layer.js";
import { Pointers } from "./pointers.js";

const RIGHT_BUTTON = 2;
const PEN_ERASER = 32;
const CURSORS = { pan: "grab", select: "default" };
const OTHER_BRUSH = { object: "background", background: "object" };

export class Tools {
  #viewport;
  #sources;
  #work = null;
  #hover = null; // where a mouse or a pen is over the stage
  #spaceHeld = false;

  constructor(viewport) {
    const stage = $("stage");
    this.#viewport = viewport;
    const begin = (point, event) => this.#begin(point, event);
    this.#sources = [new Pointers(stage, viewport, begin), new Keys(stage, viewport, begin)];
    stage.addEventListener("pointermove", (event) => this.#hoverAt(event));
    stage.addEventListener("pointerleave", () => this.#hoverAt(null));
    addEventListener("keydown", (event) => this.#key(event));
    addEventListener("keyup", (event) => event.key === " " && this.#holdSpace(false));
    addEventListener("blur", () => this.#holdSpace(false));
  }

  show(work) {
    if (work !== this.#work) this.finish("cancel");
    this.#work = work;
    this.#showCursor();
  }

  /** End any gesture in progress with "end" or "cancel". */
  finish(ending) {
    for (const source of this.#sources) source.finish(ending);
  }

  #tool(buttons = 0) {
    const tool = chosen("tool");
    if (this.#spaceHeld || !this.#work) return "pan";
    if (buttons & PEN_ERASER) return "eraser";
    const isSwapped = buttons & RIGHT_BUTTON && this.#work.folder.mode !== "classes";
    return (isSwapped && OTHER_BRUSH[tool]) || tool;
  }

  #begin(point, { buttons } = {}) {
    const [work, tool] = [this.#work, this.#tool(buttons)];
    if (tool === "select") {
      const label = labelAt(work, this.#viewport.toPicture(point));
      if (label) work.select(label);
    }
    if (tool === "pan" || tool === "select") return null;
    if (!work.object && ["object", "box"].includes(tool)) work.add();
    const start = tool === "box" ? box : brush;
    const gesture = start(work, this.#viewport, point, tool, $("brush-size").valueAsNumber);
    return { ...gesture, cancel: () => work.show(null) };
  }

  #key(event) {
    if (event.key === "Escape") this.finish("cancel");
    if (event.key !== " " || !this.#hover || event.target.closest("dialog, [type=text]")) return;
    event.preventDefault(); // or it would press the button last used
    this.#holdSpace(true);
  }

  #holdSpace(held) {
    this.#spaceHeld = held;
    this.#showCursor();
  }

  #hoverAt(event) {
    this.#hover = event && event.pointerType !== "touch" ? this.#viewport.locate(event) : null;
    this.#showCursor();
  }

  #showCursor() {
    const [tool, point, viewport, ring] = [this.#tool(), this.#hover, this.#viewport, $("cursor")];
    ring.hidden = !(point && BRUSHES.includes(tool));
    if (!point) return;
    $("stage").style.cursor =
      tool === "box"
        ? boxCursor(this.#work.object?.box, viewport, point)
        : (CURSORS[tool] ?? "none");
    const size = `${brushWidth($("brush-size").valueAsNumber, viewport) * viewport.scale}px`;
    const transform = `translate(${point.x}px, ${point.y}px)`;
    Object.assign(ring.style, { width: size, height: size, transform });
    ring.style.borderColor = `var(--${tool}, white)`;
  }
}
