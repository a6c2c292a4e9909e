// Says what has happened to a work behind the user's back, and offers the ways on.

import { connection, describe } from "../api.js";
import { tell, tellFailure, withdraw } from "./notices.js";

const LOST = "hncseg edit does not answer; it may have been stopped.";
const RESCUE = "To take the newest strokes to a new editor, copy them and paste them there.";

export class Tidings {
  #work = null;
  #stamp;
  #start; // the sketch that the work had when it was opened
  #reopen;

  constructor(reopen) {
    this.#reopen = reopen;
    addEventListener("paste", (event) => this.#paste(event));
  }

  show(work) {
    if (work !== this.#work) this.#begin(work);
    this.#tellOfConnection(work?.keeping);
    if (!work) return;
    const { keeping, sketch, about } = work;
    const { status, offers } = keeping;
    const isAsOpened = sketch === this.#start;
    if (status.stamp !== this.#stamp) this.#checkPixels(work);
    tellIf(keeping.isResumed && isAsOpened && keeping.isUnsaved, "resumed", () => [
      "This is your draft, which is not saved yet.",
      { Discard: () => keeping.discard() },
    ]);
    tellIf(offers.length, "offer", () => [
      offerText(offers, about),
      { "Use it": () => keeping.accept(offers[0]), Discard: () => keeping.decline(offers[0]) },
    ]);
    tellIf(about.earlier?.otherPicture && isAsOpened && !keeping.receipt, "other", () => [
      "The saved strokes were drawn on another picture of this name.",
      { "Use them": () => work.commit(about.earlier.sketch) },
    ]);
    tellIf(keeping.isOvertaken, "overtaken", () => [
      "Another tab or program has saved other strokes for this picture.",
      { "Open them": this.#reopen },
    ]);
    tellIf(keeping.differs && !keeping.isEdited, "differs", () => [
      "The result on disk is not this one: other options, examples or programs made it.",
      { "Show it": () => document.querySelector("[value=stored]").click() },
    ]);
  }

  #begin(work) {
    [this.#work, this.#stamp, this.#start] = [work, work?.about.status.stamp, work?.sketch];
    if (!work) return;
    const report = (kind) => {
      if (work !== this.#work) return;
      const key = `trouble ${kind}`;
      if (work.troubles.has(kind)) tellFailure(key, work.troubles.get(kind));
      else withdraw(key);
    };
    work.addEventListener("trouble", ({ detail }) => report(detail));
    work.troubles.keys().forEach(report);
    if (work.about.warning) tellFailure("warning", { message: work.about.warning });
  }

  #tellOfConnection(keeping) {
    if (!connection.isLost) return;
    if (!keeping?.isUnsaved || keeping.isDrafted) {
      const message = keeping?.isUnsaved ? `${LOST} Your draft is kept for the next one.` : LOST;
      return tellFailure("connection", { message });
    }
    const copy = () => navigator.clipboard.writeText(JSON.stringify({ hncseg: keeping.draft }));
    tellFailure("connection", { message: `${LOST} ${RESCUE}` }, { "Copy the strokes": copy });
  }

  /** The file was touched. If it has other pixels now, the strokes wait as a draft. */
  async #checkPixels(work) {
    this.#stamp = work.keeping.status.stamp;
    const about = await work.attempt("file", describe(work.link.address));
    if (work === this.#work && about && about.picture !== work.about.picture) this.#reopen();
  }

  #paste({ clipboardData, target }) {
    const text = clipboardData.getData("text");
    if (!this.#work || target.matches?.("[type=text]") || !text.startsWith('{"hncseg":')) return;
    const { hncseg: draft } = JSON.parse(text);
    if (draft.picture === this.#work.about.picture) this.#work.keeping.accept(draft);
    else tellFailure("paste", { message: "these strokes were drawn on another picture" });
  }
}

function tellIf(holds, key, wording) {
  if (holds) tell(key, ...wording());
  else withdraw(key);
}

function offerText(offers, { picture }) {
  const count = offers.length > 1 ? ` (1 of ${offers.length})` : "";
  return offers[0].picture === picture
    ? `There is another draft of this picture${count}, from another tab or an earlier save.`
    : `The picture has changed on disk since a draft was drawn on it${count}.`;
}
