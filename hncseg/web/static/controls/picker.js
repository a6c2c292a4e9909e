// Choosing among the pictures. The address keeps the choice, so that reloading comes back to it.

import { clamp } from "../clamp.js";
import { $, setText } from "../dom.js";

export class Picker {
  #pictures;

  /** `go(number)` is called with the user's wish, and sets `number` if it is granted. */
  constructor(pictures, go) {
    this.#pictures = pictures;
    this.number = clamp((parseInt(location.hash.slice(1)) || 1) - 1, 0, pictures.length - 1);
    for (const picture of pictures) $("pictures").add(new Option(label(picture)));
    $("pictures").disabled = $("previous").hidden = $("next").hidden = pictures.length === 1;
    $("pictures").onchange = () => go($("pictures").selectedIndex);
    $("previous").onclick = () => go(this.number - 1);
    $("next").onclick = () => go(this.number + 1);
  }

  moveTo(number) {
    this.number = number;
    history.replaceState(null, "", `#${number + 1}`);
  }

  markSaved(number) {
    setText($("pictures").options[number], label({ ...this.#pictures[number], saved: true }));
  }

  show(work) {
    const { number } = this;
    const count = this.#pictures.length;
    $("pictures").selectedIndex = number;
    $("previous").disabled = number === 0;
    $("next").disabled = number === count - 1;
    const facts = [
      count > 1 && `${number + 1} of ${count}`,
      work && `${work.width} × ${work.height}`,
    ];
    setText($("about"), facts.filter(Boolean).join(" · "));
    document.title = `${this.#pictures[number].name} – hncseg`;
  }
}

const label = ({ name, saved }) => (saved ? `${name} ✓` : name);
