// The work on one picture: its sketch with a history, and the object in hand.
//
// Emits "change", and "trouble" whenever an entry of `troubles` comes or goes. All replies for this
// picture arrive here, so none can reach the work on another.

import { Silence } from "../api.js";
import { Answers } from "./answers.js";
import { History } from "./history.js";
import { Images } from "./images.js";
import { Keeping } from "./keeping.js";
import { withNewObject, withObject } from "./sketch.js";

export class Work extends EventTarget {
  /** The sketch as it would be if the gesture in progress ended now. */
  preview = null;
  /** The latest error of each kind of request, until one of that kind succeeds. */
  troubles = new Map();
  #selected = null;

  /** From the last picture come a `contrast`, and a name and colour to be `like` if it has none. */
  constructor(folder, link, about, { like, contrast }) {
    super();
    const { earlier, blank, width, height } = about;
    Object.assign(this, { folder, link, about, width, height });
    const resumes = earlier && !earlier.otherPicture;
    const isBare = folder.mode === "objects" && !blank.objects[0]?.box;
    const start = resumes ? earlier.sketch : isBare && like ? withObject(blank, 1, like) : blank;
    this.history = new History(start);
    this.keeping = new Keeping(this, resumes ? earlier.revision : null);
    this.answers = new Answers(this);
    this.images = new Images(this, contrast);
    this.keeping.resume();
    this.answers.update();
  }

  get sketch() {
    return this.history.present;
  }

  get shown() {
    return this.preview ?? this.sketch;
  }

  /** The selected object as it is shown; undefined if there are none. */
  get object() {
    const { objects } = this.shown;
    return objects.find(({ label }) => label === this.#selected) ?? objects[0];
  }

  select(label) {
    this.#selected = label;
    this.#revised();
  }

  /** Add an object and select it. One more of a kind is likelier than one more class of a name. */
  add() {
    const { name, colour } = this.object ?? {};
    const like = this.folder.mode === "objects" && name ? { name, colour } : {};
    const sketch = withNewObject(this.sketch, this.folder, like);
    if (!sketch) return;
    this.#selected = sketch.objects.at(-1).label;
    this.commit(sketch);
  }

  /** Return the sketch with a change to the selected object. */
  with(change) {
    return withObject(this.sketch, this.object.label, change);
  }

  /** Show a gesture in progress, or with null drop it. */
  show(preview) {
    this.preview = preview;
    this.answers.slide();
    this.changed();
  }

  commit(sketch, kind) {
    this.history.push(sketch, kind && `${kind} ${this.#selected}`);
    this.#revised();
  }

  undo() {
    this.history.undo();
    this.#revised();
  }

  redo() {
    this.history.redo();
    this.#revised();
  }

  /** Ask again for whatever got no answer. */
  retry() {
    this.answers.update();
    this.images.retry();
    this.keeping.keep();
  }

  /** Resolve once the draft is as safe as it can be. */
  close() {
    this.link.close();
    return this.keeping.keep();
  }

  changed() {
    this.dispatchEvent(new Event("change"));
  }

  /** Resolve to a request's answer, or else note its error and resolve to undefined. */
  async attempt(kind, request) {
    try {
      const answer = await request;
      this.#note(kind, null);
      return answer;
    } catch (error) {
      if (error.changed) this.keeping.look();
      else if (!(error instanceof Silence)) this.#note(kind, error);
    }
  }

  #note(kind, error) {
    if (error) this.troubles.set(kind, error);
    else if (!this.troubles.delete(kind)) return;
    this.dispatchEvent(new CustomEvent("trouble", { detail: kind }));
  }

  #revised() {
    this.preview = null;
    this.answers.update();
    this.keeping.keep();
    this.changed();
  }
}
