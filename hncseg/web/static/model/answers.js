// What a work's sketch gives: the selected object's chain at once, and all outlines after a rest.

import { Chain } from "./chain.js";
import { coalesce } from "./coalesce.js";
import { sameCuts, sameResult } from "./sketch.js";

const REST_MS = 250; // before full-size outlines are asked for: longer wastes less between strokes

export class Answers {
  /** The latest {crossings, width, height} of each label; null before the first. */
  masks = null;
  /** {sketch, pairs, masks} of the last full-size answer. */
  exact = null;

  #work;
  #posed = null; // {sketch, label, chain} of the last level image
  #drafted = null; // the chain and β that the selected object's mask is from
  #failed = null; // the sketch that got no answer
  #rest;

  constructor(work) {
    this.#work = work;
  }

  /** That of the selected object, perhaps from before the latest stroke. */
  get chain() {
    return this.#posed?.label === this.#work.object?.label ? this.#posed?.chain : undefined;
  }

  /** How near the outlines are to those that a save would write. */
  get progress() {
    const { sketch, shown, object } = this.#work;
    if (this.#failed === sketch) return "failed";
    if (this.#hasChains ? !this.#isPosed : !sameResult(this.exact?.sketch, sketch))
      return "solving";
    const isSliding = object && !sketch.objects.includes(object) && sameCuts(shown, sketch);
    return !isSliding && sameResult(this.exact?.sketch, sketch) ? "exact" : "draft";
  }

  update() {
    clearTimeout(this.#rest);
    this.#failed = null;
    if (!this.#hasChains) return void this.#refine();
    if (this.#isPosed) this.#settle();
    else this.#solve();
  }

  /** Follow the β that is shown, without asking the server anything. */
  slide() {
    const { object, shown, sketch } = this.#work;
    if (!this.chain || !this.#isPosed || !sameCuts(shown, sketch)) return;
    if (sameResult(this.exact?.sketch, shown)) {
      [this.masks, this.#drafted] = [this.exact.masks, null];
    } else if (this.#drafted?.chain !== this.chain || this.#drafted.beta !== object.beta) {
      this.#draft(object);
    }
  }

  get #hasChains() {
    return this.#work.folder.mode === "objects" && Boolean(this.#work.object);
  }

  get #isPosed() {
    return Boolean(this.chain) && sameCuts(this.#posed.sketch, this.#work.sketch);
  }

  #draft({ label, beta }) {
    this.#drafted = { chain: this.chain, beta };
    this.masks = new Map(this.masks).set(label, this.chain.maskAt(beta));
  }

  #settle() {
    this.slide();
    clearTimeout(this.#rest);
    this.#rest = setTimeout(this.#refine, REST_MS);
  }

  #solve = coalesce(async () => {
    const work = this.#work;
    if (!this.#hasChains || this.#isPosed) return;
    const [sketch, { label }] = [work.sketch, work.object];
    const number = sketch.objects.findIndex((object) => object.label === label);
    const grid = await work.attempt("solve", work.link.levels(sketch, number));
    if (!sameCuts(sketch, work.sketch) || label !== work.object.label) return;
    if (grid) {
      this.#posed = { sketch, label, chain: new Chain(grid, work.folder.betaRange) };
      if (!sameResult(this.exact?.sketch, work.sketch)) this.#draft(work.object);
      this.#settle();
    } else this.#failed = work.sketch;
    work.changed();
  });

  #refine = coalesce(async () => {
    const work = this.#work;
    const { sketch } = work;
    if (sameResult(this.exact?.sketch, sketch) || (this.#hasChains && !this.#isPosed)) return;
    if (work.preview && this.#hasChains) return this.#settle(); // the stroke needs the processor
    const pairs = await work.attempt("solve", work.link.outline(sketch));
    if (!sameResult(sketch, work.sketch)) return;
    if (pairs === null) return this.#settle(); // put off for another tab's stroke
    if (pairs) {
      this.exact = { sketch, pairs, masks: masksOf(pairs, work, sketch) };
      [this.masks, this.#drafted] = [this.exact.masks, null];
      this.slide();
    } else this.#failed = work.sketch;
    work.changed();
  });
}

/** Split the server's pairs of number and crossing. Objects are numbered by their place. */
export function masksOf(pairs, { width, height, folder }, sketch) {
  const masks = new Map();
  for (let k = 0; k < pairs.length; k += 2) {
    const number = pairs[k];
    const label = folder.mode === "objects" && sketch ? sketch.objects[number - 1].label : number;
    if (!masks.has(label)) masks.set(label, { crossings: [], width, height });
    masks.get(label).crossings.push(pairs[k + 1]);
  }
  return masks;
}
