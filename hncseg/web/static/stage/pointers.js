// Turns mouse, pen and touch into gestures, zooming and panning.

const MIDDLE_BUTTON = 4;
const WHEEL_RATE = 0.0015; // zoom for each pixel scrolled
const PINCH_RATE = 0.01; // a touchpad's pinch arrives as a wheel with Control, in smaller steps
const LINE_PIXELS = 16;

export class Pointers {
  #viewport;
  #down = new Map(); // each pressed pointer's place, by its id
  #gesture = null;
  #penSeen = false;

  /** `begin(point, event)` returns a gesture {move, end, cancel}, or null to pan. */
  constructor(stage, viewport, begin) {
    this.#viewport = viewport;
    stage.addEventListener("pointerdown", (event) => this.#press(event, stage, begin));
    stage.addEventListener("pointermove", (event) => this.#move(event));
    stage.addEventListener("pointerup", (event) => this.#release(event, "end"));
    stage.addEventListener("pointercancel", (event) => this.#release(event, "cancel"));
    stage.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    stage.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  /** End the gesture in progress with "end" or "cancel". */
  finish(ending) {
    const gesture = this.#gesture;
    this.#gesture = null;
    gesture?.[ending]();
  }

  #press(event, stage, begin) {
    const isTouch = event.pointerType === "touch";
    // Whoever has a pen rests a hand on the glass: fingers then only pan, and never while it draws.
    this.#penSeen ||= event.pointerType === "pen";
    if (isTouch && this.#penSeen && this.#gesture) return;
    if (!isTouch) this.#down.clear();

    stage.setPointerCapture(event.pointerId);
    const point = this.#viewport.locate(event);
    this.#down.set(event.pointerId, point);
    this.finish("cancel"); // a second finger makes a pinch of what began as a stroke
    const pans = this.#down.size > 1 || event.buttons & MIDDLE_BUTTON || (isTouch && this.#penSeen);
    if (!pans) this.#gesture = begin(point, event);
  }

  #move(event) {
    if (!this.#down.has(event.pointerId)) return;
    const before = spread(this.#down);
    this.#down.set(event.pointerId, this.#viewport.locate(event));
    if (this.#gesture) {
      const moves = [...(event.getCoalescedEvents?.() ?? []), event];
      for (const move of moves) this.#gesture.move(this.#viewport.locate(move));
      return;
    }
    const after = spread(this.#down);
    this.#viewport.pan(after.x - before.x, after.y - before.y);
    if (before.radius && after.radius) this.#viewport.zoom(after.radius / before.radius, after);
  }

  #release(event, ending) {
    if (this.#down.delete(event.pointerId)) this.finish(ending);
  }

  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS);
    const rate = event.ctrlKey && Math.abs(pixels) < 3 * LINE_PIXELS ? PINCH_RATE : WHEEL_RATE;
    this.#viewport.zoom(Math.exp(-pixels * rate), this.#viewport.locate(event));
  }
}

/** The middle of the first two pointers, and their distance from it. */
function spread(pointers) {
  const [a, b = a] = pointers.values();
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, radius: Math.hypot(a.x - b.x, a.y - b.y) / 2 };
}
