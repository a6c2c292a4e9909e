// Keeping a work: as a draft after each change, and by saving. Knows what the disk holds of it.

import { connection } from "../api.js";
import { coalesce } from "./coalesce.js";
import { stash, stashed } from "./stash.js";

export class Keeping {
  /** What the server said of the last save. */
  receipt = null;
  isSaving = false;
  /** Whether the result on disk is known not to be that of the saved sketch. */
  differs = false;
  /** Drafts that were found, and are not in use. */
  offers = [];
  /** Whether the work began with a draft. */
  isResumed = false;
  /** Whether the server has written a draft of this work, perhaps not the latest. */
  hasDraft = false;

  #work;
  #saved; // {sketch, revision}; without a revision, just where the work began
  #name = crypto.randomUUID().replaceAll("-", ""); // of this work's draft
  #kept = null; // the sketch that the server has as that draft; undefined if that is in doubt
  #replaced = []; // the names of drafts that can go once this one is up to date
  #saves = 0;

  constructor(work, revision) {
    this.#work = work;
    this.#saved = { sketch: work.sketch, revision };
    this.status = work.about.status;
  }

  get isEdited() {
    return this.#work.sketch !== this.#saved.sketch;
  }

  /** Whether the page has strokes that the saved files lack. */
  get isUnsaved() {
    return this.isEdited || Boolean(this.#saved.revision && !this.status.revision);
  }

  get isDrafted() {
    return this.#kept === this.#work.sketch;
  }

  /** Whether another tab or program has saved other strokes. */
  get isOvertaken() {
    const seen = this.#saves ? this.#saved.revision : this.#work.about.status.revision;
    return Boolean(this.status.revision) && this.status.revision !== seen;
  }

  /** One of "saving", "drafted", "unsaved", "unknown", "saved", "changed" and "new". */
  get state() {
    if (this.isSaving) return "saving";
    if (this.isUnsaved) return this.isDrafted ? "drafted" : "unsaved";
    if (connection.isLost) return "unknown";
    if (this.differs || this.isOvertaken) return "changed";
    if (!this.#saved.revision) return "new";
    return this.status.saved ? "saved" : "changed";
  }

  /** The sketch with what it was drawn on. */
  get draft() {
    const { sketch, width, height, about } = this.#work;
    return { picture: about.picture, width, height, revision: this.#saved.revision, sketch };
  }

  /** Take up the newest draft, if it goes on from what is saved of these very pixels. */
  resume() {
    const { key, drafts, picture } = this.#work.about;
    const own = stashed(key);
    const outdated = own.flatMap(({ name, replaces }) => [name, ...replaces]);
    this.offers = [...own, ...drafts.filter(({ name }) => !outdated.includes(name))];
    const [newest] = this.offers;
    this.isResumed = newest?.picture === picture && newest.revision === this.#saved.revision;
    if (this.isResumed) this.accept(newest);
  }

  /** Use a draft. Its file stays until the one that follows from it is written. */
  accept(draft) {
    const work = this.#work;
    const fits = draft.width === work.width && draft.height === work.height;
    this.#retire(draft);
    work.commit(fits ? draft.sketch : { ...draft.sketch, base: null });
  }

  decline(draft) {
    this.#retire(draft);
    this.keep();
    this.#work.changed();
  }

  /** Go back to where the work began or was last saved. */
  discard() {
    this.#work.commit(this.#saved.sketch);
  }

  /** Bring the draft up to date. */
  keep() {
    const pending = { ...this.draft, name: this.#name, replaces: this.#replaced };
    stash(this.#work.about.key + this.#name, this.isUnsaved && !this.isDrafted ? pending : null);
    return this.#write();
  }

  /** Save. `replace` lists the files that the user has agreed to lose. */
  async save(replace) {
    const { sketch, link } = this.#work;
    this.isSaving = true;
    this.#work.changed();
    try {
      this.receipt = await link.save({ sketch, revision: this.#saved.revision, replace });
      this.#saved = { sketch, revision: this.receipt.revision };
      Object.assign(this, { status: this.receipt.status, differs: false });
      this.#saves++;
      this.#kept &&= undefined; // any draft is from before this revision
      await this.keep();
    } finally {
      this.isSaving = false;
      this.#work.changed();
    }
  }

  /** Ask what the disk holds now. */
  look = coalesce(async () => {
    const [work, saves, kept] = [this.#work, this.#saves, this.#kept];
    const status = await work.attempt("status", work.link.status());
    if (!status || this.isSaving || saves !== this.#saves) return;
    this.status = status;
    if (kept && kept === this.#kept && !status.drafts.includes(this.#name)) this.#kept = undefined;
    this.keep();
    work.changed();
  });

  #write = coalesce(async () => {
    const [work, draft, replaced] = [this.#work, this.draft, this.#replaced];
    const sketch = this.isUnsaved ? draft.sketch : null;
    if (sketch === this.#kept && !replaced.length) return;
    const name = sketch && this.#name;
    const replaces = sketch ? replaced : [...replaced, this.#name];
    this.#kept = undefined;
    if (!(await work.attempt("draft", work.link.draft({ ...draft, name, replaces })))) return;
    [this.#kept, this.hasDraft] = [sketch, Boolean(sketch)];
    this.#replaced = this.#replaced.slice(replaced.length);
    this.keep();
    work.changed();
  });

  #retire(draft) {
    this.offers = this.offers.filter((each) => each !== draft);
    if (!draft.name) return; // it was pasted
    this.#replaced = [...this.#replaced, draft.name, ...(draft.replaces ?? [])];
    stash(this.#work.about.key + draft.name, null);
  }
}
