// The line under the picture that says what is going on, or what to do first.

import { activity } from "../api.js";
import { $, chosen, setText } from "../dom.js";
import { isBlank } from "../model/sketch.js";

const ASK_MS = 300; // what a slow answer waits for

export class Prompt {
  #asking = null;
  #waitsFor = "";
  #shown = [null, "opening"];

  show(work, progress) {
    if (progress !== this.#shown[1]) this.#waitsFor = "";
    this.#shown = [work, progress];
    const isBusy =
      progress === "opening" ||
      progress === "solving" ||
      Boolean(work && (work.keeping.isSaving || !work.images.cutout.isCurrent));
    const isWaiting = isBusy || (progress === "draft" && !work.preview);
    $("stage").ariaBusy = isBusy;
    if (isWaiting) this.#asking ??= setTimeout(() => this.#ask(), ASK_MS);
    else this.#waitsFor = "";
    setText($("prompt"), this.#waitsFor || (work ? advice(work, progress) : ""));
  }

  async #ask() {
    const isWanted =
      !["exact", "failed"].includes(this.#shown[1]) || $("stage").ariaBusy === "true";
    if (isWanted && !this.#shown[0]?.preview) {
      this.#waitsFor = (await activity().catch(() => null))?.text ?? "";
    }
    this.#asking = null;
    this.show(...this.#shown);
  }
}

function advice({ answers, sketch, object, folder, about }, progress) {
  const { masks } = answers;
  if (chosen("view") === "stored") return "This is the result on disk.";
  if (!masks) return progress === "solving" ? "Finding the object…" : "";
  if (folder.mode === "classes") {
    if (!masks.size) return "Draw on at least two classes.";
    return isBlank(sketch) && about.taught.length ? "A first guess. Draw where it is wrong." : "";
  }
  if (folder.mode === "instances") {
    return isBlank(sketch) ? "Background removes or parts an object; Object joins or adds." : "";
  }
  if (!object) return "There is no object. Draw on one to add it.";
  const how = folder.hasModel ? "Click" : "Draw on";
  if (progress === "solving") return "";
  if (!masks.get(object.label)?.crossings.length)
    return sketch.objects.length > 1
      ? `${how} this object.`
      : `The mask is empty. ${how} the object.`;
  return isBlank(sketch) ? `${how} the object to correct the outline.` : "";
}
