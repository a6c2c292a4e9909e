// Turns keys into gestures. The pen is the middle of the stage, and the arrows move it.

const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ARROW_STEP = 24;

export class Keys {
  #viewport;
  #gesture = null;

  /** `begin(point)` returns a gesture {move, end, cancel, isDrag}, or null if there is none. */
  constructor(stage, viewport, begin) {
    this.#viewport = viewport;
    stage.addEventListener("keydown", (event) => this.#key(event, begin));
    stage.addEventListener("blur", () => this.finish("end"));
    stage.addEventListener("pointerdown", () => this.finish("end"), { capture: true });
    // Sights are shown to whoever last used the keys, even if a mouse rests over the stage.
    stage.addEventListener("pointermove", () => stage.classList.remove("keyed"));
    addEventListener(
      "keydown",
      ({ key, ctrlKey, metaKey }) => {
        const isOurs = key in ARROWS || key === "Tab" || (key === "Enter" && !ctrlKey && !metaKey);
        if (isOurs && (key === "Tab" || document.activeElement === stage)) {
          stage.classList.add("keyed");
        }
      },
      { capture: true },
    );
  }

  /** End the gesture in progress with "end" or "cancel". */
  finish(ending) {
    const gesture = this.#gesture;
    this.#gesture = null;
    gesture?.[ending]();
  }

  #key(event, begin) {
    const viewport = this.#viewport;
    if (event.key in ARROWS) {
      const step = event.shiftKey ? 1 : ARROW_STEP;
      viewport.pan(...ARROWS[event.key].map((direction) => direction * step));
      this.#gesture?.move(viewport.middle);
    } else if (event.key === "Enter" && !event.repeat && !event.ctrlKey && !event.metaKey) {
      if (this.#gesture) return this.finish("end");
      this.#gesture = begin(viewport.middle);
      if (!event.shiftKey && !this.#gesture?.isDrag) this.finish("end");
    }
  }
}
