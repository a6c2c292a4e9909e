// The line under the picture that says what is going on, or what to do first.

import { $, setText } from "../dom.js";

export const prompt = {
  show(work) {
    setText($("prompt"), work ? wording(work) : "");
  },
};

function wording({ chain, progress, notes, isBlank }) {
  if (!chain) return progress === "solving" ? "Finding the object…" : "";
  return notes.join(" ") || (isBlank ? "Draw on the object to correct the outline." : "");
}
