// Holds the answer to the latest of a series of requests, such as the image for a contrast.

import { coalesce } from "./coalesce.js";

export class Latest {
  /** The latest answer, which may be for earlier inputs. */
  value = null;
  #wanted = null;
  #answered = null;
  #run;

  constructor(work, kind) {
    this.#run = coalesce(async () => {
      const wanted = this.#wanted;
      if (wanted === this.#answered) return;
      const value = await work.attempt(kind, wanted.ask());
      if (value === undefined) return;
      [this.value, this.#answered] = [value, wanted];
      work.changed();
    });
  }

  get isCurrent() {
    return this.#wanted === this.#answered;
  }

  /** Call `ask` unless the `inputs` are those of the last call. Resolves when all is answered. */
  want(inputs, ask) {
    const last = this.#wanted?.inputs;
    if (last?.length === inputs.length && inputs.every((input, k) => input === last[k])) return;
    this.#wanted = { inputs, ask };
    return this.#run();
  }

  retry() {
    if (!this.isCurrent) this.#run();
  }
}
