// The buttons that undo, redo and clear.

import { $ } from "../dom.js";
import { cleared, isBlank } from "../model/sketch.js";

export class Edits {
  #work = null;

  constructor() {
    $("undo").onclick = () => this.#work.undo();
    $("redo").onclick = () => this.#work.redo();
    $("clear").onclick = () => this.#work.commit(cleared(this.#work.sketch));
  }

  show(work) {
    this.#work = work;
    $("undo").disabled = !work?.history.canUndo;
    $("redo").disabled = !work?.history.canRedo;
    $("clear").disabled = !work || isBlank(work.sketch);
  }
}
