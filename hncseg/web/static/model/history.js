// Undo and redo, over values that are never changed in place.

const BURST_MS = 1000;

export class History {
  #states;
  #at = 0;
  #burst = null;

  constructor(first) {
    this.#states = [first];
  }

  get present() {
    return this.#states[this.#at];
  }

  get canUndo() {
    return this.#at > 0;
  }

  get canRedo() {
    return this.#at < this.#states.length - 1;
  }

  /** Changes of one `kind` in quick succession, such as the letters of a name, are one step. */
  push(state, kind) {
    const time = performance.now();
    const last = this.#burst;
    const goesOn = kind && last?.kind === kind && !this.canRedo && time - last.time < BURST_MS;
    this.#burst = { kind, time };
    this.#states.splice(goesOn ? this.#at : ++this.#at, Infinity, state);
  }

  undo() {
    if (this.canUndo) this.#at--;
  }

  redo() {
    if (this.canRedo) this.#at++;
  }
}
