// The images of one work that the server makes: the picture, the marks, the cut-out, what is stored.

import { masksOf } from "./answers.js";
import { Latest } from "./latest.js";
import { ERASER, viewOf } from "./sketch.js";

export class Images {
  /** {black, white, view} as the user has set them for one choice of channels. */
  #contrast = null;
  #work;
  #base = null; // the marks of the base alone, to fall back on

  constructor(work, contrast) {
    [this.#work, this.#contrast] = [work, contrast];
    for (const kind of KINDS) this[kind] = new Latest(work, kind);
  }

  /** Null while the picture has the contrast that suits it. */
  get contrast() {
    return this.#contrast?.view === viewOf(this.#work.sketch) ? this.#contrast : null;
  }

  set contrast(ends) {
    this.#contrast = ends && { ...ends, view: viewOf(this.#work.sketch) };
    this.#work.changed();
  }

  /** Ask for all that a view needs. Resolves when the picture and its marks can be shown. */
  update(view) {
    const { link, sketch, answers, keeping } = this.#work;
    const [{ contrast }, { exact }] = [this, answers];
    if (view === "cutout" && answers.progress === "exact") {
      const ask = async () => ({ exact, bitmap: await link.cutout(sketch, contrast) });
      this.cutout.want([exact, contrast], ask);
    }
    if (view === "stored" || (exact && !keeping.receipt && !this.stored.value)) this.#wantStored();
    const picture = () => link.image(sketch, contrast).then(decoded);
    return Promise.all([this.picture.want([viewOf(sketch), contrast], picture), this.#wantMarks()]);
  }

  retry() {
    for (const kind of KINDS) this[kind].retry();
  }

  /** Return {bitmap, strokes}: the pixels that the base and the first of these strokes mark. */
  marksUnder({ base, strokes }) {
    const fits = (marks) =>
      marks?.base === base && marks.strokes.every((stroke, k) => stroke === strokes[k]);
    return [this.marks.value, this.#base].find(fits);
  }

  /** The eraser also sweeps up slivers, so what it leaves is shown as the server has it. */
  #wantMarks() {
    const { link, sketch } = this.#work;
    const { base, dropped, objects } = sketch;
    const count = sketch.strokes.findLastIndex(({ label }) => label === ERASER) + 1;
    if (!base && !count) return;
    const strokes = sketch.strokes.slice(0, count);
    const colours = objects.map(({ label, colour }) => label + colour).join();
    return this.marks.want([base, dropped, colours, ...strokes], async () => {
      const marks = { base, strokes, bitmap: await link.marks({ ...sketch, strokes }) };
      if (!count) this.#base = marks;
      return marks;
    });
  }

  #wantStored() {
    const work = this.#work;
    const { link, sketch, answers, keeping } = work;
    if (!keeping.status.result) return void (this.stored.value = null);
    const own = !keeping.isEdited && answers.progress === "exact" && answers.exact.pairs;
    this.stored.want([keeping.status.result], async () => {
      const pairs = await link.stored(sketch);
      if (pairs && own && !keeping.receipt) {
        keeping.differs = pairs.length !== own.length || pairs.some((at, k) => at !== own[k]);
      }
      return masksOf(pairs ?? [], work);
    });
  }
}

const KINDS = ["picture", "marks", "cutout", "stored"];

async function decoded({ blob, contrast }) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(blob), alt: "" });
  await new Promise((resolve, reject) => {
    image.onload = resolve;
    image.onerror = () => reject(new Error("the browser cannot show this picture"));
  });
  URL.revokeObjectURL(image.src);
  return { image, contrast };
}
