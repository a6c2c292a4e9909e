// The work on one picture: its sketch and β, and the mask that they give. Emits "change" and "error".

import * as api from "../api.js";
import { Chain } from "./chain.js";
import { coalesce } from "./coalesce.js";
import { History } from "./history.js";

export const BLANK = { base: null, strokes: [], box: null };
const REST_MS = 250; // before the full-size outline is asked for: longer wastes less between strokes

export class Work extends EventTarget {
  chain = null;
  /** {crossings, width, height}, from the chain at once and at full size after a rest. */
  mask = null;
  /** The sketch as it would be if the gesture in progress ended now. */
  preview = null;
  /** What the server said of the last save. */
  receipt = null;

  #answered = null; // the sketch that the server last replied to
  #exact = null; // the last full-size mask
  #saved;
  #rest;

  constructor(number, { width, height, earlier }, betaRange) {
    super();
    const start = earlier && !earlier.otherPicture ? earlier : { sketch: BLANK, beta: 0 };
    Object.assign(this, { number, width, height, betaRange });
    this.history = new History(start.sketch);
    this.beta = start.beta;
    this.revision = start.revision ?? null;
    this.#saved = start;
    this.#solve();
  }

  get sketch() {
    return this.history.present;
  }

  get isBlank() {
    const { base, strokes, box } = this.sketch;
    return !(base || strokes.length || box);
  }

  get unsaved() {
    return !this.#is(this.#saved);
  }

  /** How near the mask is to the one that a save would write. */
  get progress() {
    if (this.#answered !== this.sketch) return "solving";
    return this.mask && this.mask === this.#exact ? "exact" : "draft";
  }

  /** Show a gesture in progress, or with null drop it. */
  show(preview) {
    this.preview = preview;
    this.#changed();
  }

  commit(sketch) {
    this.history.push(sketch);
    this.#redrawn();
  }

  undo() {
    this.history.undo();
    this.#redrawn();
  }

  redo() {
    this.history.redo();
    this.#redrawn();
  }

  /** Move to β without asking the server anything. Call `settle` when the hand lets go. */
  slide(beta) {
    clearTimeout(this.#rest);
    this.beta = beta;
    this.mask = this.chain?.maskAt(beta) ?? null;
    this.#changed();
  }

  settle() {
    clearTimeout(this.#rest);
    this.#rest = setTimeout(this.#refine, REST_MS);
  }

  /** Save. `replace` lists the files that the user has agreed to lose. */
  async save(replace) {
    const { sketch, beta, revision } = this;
    this.receipt = await api.save(this.number, { sketch, beta, revision, replace });
    this.revision = this.receipt.revision;
    this.#saved = { sketch, beta };
    this.#changed();
  }

  #is({ sketch, beta }) {
    return sketch === this.sketch && beta === this.beta;
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }

  #failed = (error) => this.dispatchEvent(new ErrorEvent("error", { error }));

  #redrawn() {
    clearTimeout(this.#rest);
    this.#solve();
    this.show(null);
  }

  #solve = coalesce(async () => {
    const { sketch } = this;
    const grid = await api.levels(this.number, sketch).catch((error) => void this.#failed(error));
    if (sketch !== this.sketch) return;
    this.#answered = sketch;
    this.chain = grid ? new Chain(grid, this.betaRange) : null;
    this.slide(this.beta);
    this.settle();
  }, this.#failed);

  #refine = coalesce(async () => {
    if (this.progress !== "draft" || !this.chain) return;
    if (this.preview) return this.settle(); // the stroke in hand will need the processor
    const { sketch, beta, width, height } = this;
    const crossings = await api.outline(this.number, sketch, beta);
    if (!this.#is({ sketch, beta })) return;
    this.mask = this.#exact = { crossings, width, height };
    this.#changed();
  }, this.#failed);
}
