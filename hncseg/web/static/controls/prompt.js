// The line under the picture that says what is going on, or what to do first.

import { $, setText } from "../dom.js";

export const prompt = {
  show(work) {
    setText($("prompt"), work ? wording(work) : "");
  },
};

function wording({ mask, progress, isBlank }) {
  if (!mask) return progress === "solving" ? "Finding the object…" : "";
  if (!mask.crossings.length) return "The mask is empty. Draw on the object.";
  return isBlank ? "Draw on the object to correct the outline." : "";
}
