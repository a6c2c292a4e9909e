// Decides what a press on the stage does, and shows that under the pointer.

import { $, chosen } from "../dom.js";
import { box, boxCursor } from "./box.js";
import { LABELS, brush, brushWidth } from "./brush.js";
import { Pointers } from "./pointers.js";

const RIGHT_BUTTON = 2;
const PEN_ERASER = 32;
const OTHER_BRUSH = { object: "background", background: "object" };
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ARROW_STEP = 24;

export class Tools {
  #viewport;
  #pointers;
  #work = null;
  #hover = null; // where a mouse or a pen is over the stage
  #spaceHeld = false;

  constructor(viewport) {
    const stage = $("stage");
    this.#viewport = viewport;
    this.#pointers = new Pointers(stage, viewport, (point, event) => this.#begin(point, event));
    stage.addEventListener("pointermove", (event) => this.#hoverAt(event));
    stage.addEventListener("pointerleave", () => this.#hoverAt(null));
    stage.addEventListener("keydown", (event) => this.#stageKey(event));
    addEventListener("keydown", (event) => this.#key(event));
    addEventListener("keyup", (event) => event.key === " " && this.#holdSpace(false));
    addEventListener("blur", () => this.#holdSpace(false));
  }

  show(work) {
    if (work !== this.#work) this.#pointers.cancel();
    this.#work = work;
    this.#showCursor();
  }

  #tool(buttons = 0) {
    const tool = chosen("tool");
    if (this.#spaceHeld || !this.#work) return "pan";
    if (buttons & PEN_ERASER) return "eraser";
    return (buttons & RIGHT_BUTTON && OTHER_BRUSH[tool]) || tool;
  }

  #begin(point, { buttons }) {
    const [work, tool] = [this.#work, this.#tool(buttons)];
    if (tool === "pan") return null;
    const start = tool === "box" ? box : brush;
    const gesture = start(work, this.#viewport, point, tool, $("brush-size").valueAsNumber);
    return { ...gesture, cancel: () => work.show(null) };
  }

  #key(event) {
    if (event.key === "Escape") this.#pointers.cancel();
    if (event.key !== " " || !this.#hover || event.target.closest("dialog")) return;
    event.preventDefault(); // or it would press the button last used
    this.#holdSpace(true);
  }

  #stageKey(event) {
    if (event.key in ARROWS) {
      const step = event.shiftKey ? 1 : ARROW_STEP;
      this.#viewport.pan(...ARROWS[event.key].map((direction) => direction * step));
    } else if (event.key === "Enter" && this.#tool() in LABELS) {
      this.#begin(this.#viewport.middle, {}).end();
    }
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
    ring.hidden = !(point && tool in LABELS);
    if (!point) return;
    const cursor = tool === "box" ? boxCursor(this.#work.sketch.box, viewport, point) : "none";
    $("stage").style.cursor = tool === "pan" ? "grab" : cursor;
    const size = `${brushWidth($("brush-size").valueAsNumber, viewport) * viewport.scale}px`;
    const transform = `translate(${point.x}px, ${point.y}px)`;
    Object.assign(ring.style, { width: size, height: size, transform });
    ring.style.borderColor = `var(--${tool}, white)`;
  }
}
