// Choosing among the pictures. The address keeps the choice, so that reloading comes back to it.

import * as api from "../api.js";
import { clamp } from "../clamp.js";
import { $, setText } from "../dom.js";

const LONG_LIST = 300; // which is only filled in while it has the focus, as it is slow to lay out
const MARKS = { saved: "✓ ", draft: "✎ " };

export class Picker {
  address = { number: 0 };
  #folder;
  #go;
  #order;
  #standings = {};
  #seen = ""; // what was last known of the open picture's standing
  #work = null;

  /** `go(address)` is called with the user's wish, and calls `moveTo` if it is granted. */
  constructor(folder, go) {
    [this.#folder, this.#go] = [folder, go];
    this.#order = [...folder.names.keys()];
    const isLone = folder.names.length === 1;
    $("pictures").disabled = $("previous").hidden = $("next").hidden = isLone;
    $("pictures").onchange = () => {
      go({ number: Number($("pictures").value) });
      if (folder.names.length > LONG_LIST) $("stage").focus();
    };
    $("pictures").onfocus = $("pictures").onblur = () => this.#list();
    $("previous").onclick = () => this.step(-1);
    $("next").onclick = () => this.step(1);
    $("review").onclick = () => {
      this.#sort($("review").ariaPressed !== "true");
      go({ number: this.#order[0] });
    };
    document.addEventListener("visibilitychange", () => document.hidden || this.#refresh());
  }

  /** Resolve to the picture to start with. Only a review waits to hear what is on disk. */
  async first() {
    const [place, page] = location.hash.slice(1).split("/").map(Number);
    const known = this.#refresh();
    if (this.#folder.review) await known;
    this.#sort(this.#folder.review);
    const number = place ? clamp(Math.round(place) - 1, 0, this.#order.length - 1) : this.#order[0];
    return { number, page };
  }

  moveTo(address) {
    this.address = address;
    history.replaceState(null, "", `#${[address.number + 1, address.page ?? []].flat().join("/")}`);
  }

  step(by) {
    const number = this.#order[this.#order.indexOf(this.address.number) + by];
    if (number !== undefined) this.#go({ number });
  }

  show(work) {
    this.#work = work;
    const [{ number }, count] = [this.address, this.#order.length];
    const place = this.#order.indexOf(number);
    if ($("pictures").value !== `${number}`) this.#list();
    $("pictures").title = this.#folder.names[number];
    $("previous").disabled = place === 0;
    $("next").disabled = place === count - 1;
    const sure = work?.keeping.status.confidence ?? null;
    const facts = [
      count > 1 && `${place + 1} of ${count}`,
      work && `${work.width} × ${work.height}`,
      sure !== null && `confidence ${sure.toFixed(2)}`,
    ];
    setText($("about"), facts.filter(Boolean).join(" · "));
    document.title = `${this.#folder.names[number]} – hncseg`;
    const seen = work && [number, work.keeping.hasDraft, work.keeping.status.saved, sure].join();
    if (seen && seen !== this.#seen) this.#refresh(number);
    this.#seen = seen;
  }

  /** Ask how one picture stands, or all. The order stays, so that none is met twice. */
  async #refresh(only) {
    const found = await api.standings(only).catch(() => null);
    if (!found) return;
    const numbers = only === undefined ? this.#order : [only];
    for (const number of numbers) this.#standings[number] = found[number];
    this.#list();
    const rated = Object.values(this.#standings).filter((each) => each?.confidence != null);
    $("review").hidden = rated.length < 2 && !this.#folder.review;
  }

  /** In a review, what has been saved here is done, and what has no result comes before that. */
  #sort(isReview) {
    const rank = (number) => {
      const { state, confidence } = this.#standings[number] ?? {};
      return state === "saved" ? 3 : (confidence ?? 2);
    };
    this.#order = [...this.#folder.names.keys()].sort((a, b) => isReview && rank(a) - rank(b));
    $("review").ariaPressed = isReview;
    this.#list();
    this.show(this.#work);
  }

  /** Options are changed in place, so that an open list stays as it is. */
  #list() {
    const [list, { number }] = [$("pictures"), this.address];
    const isWhole = this.#order.length <= LONG_LIST || document.activeElement === list;
    const numbers = isWhole ? this.#order : [number];
    if (list.length !== numbers.length) {
      const options = new DocumentFragment();
      for (const _ of numbers) options.append(new Option());
      list.replaceChildren(options);
    }
    [...list.options].forEach((option, k) => {
      if (option.value !== `${numbers[k]}`) option.value = numbers[k];
      setText(option, this.#text(numbers[k]));
    });
    list.value = number;
  }

  /** The file's name leads, so that no long path pushes it out of sight. */
  #text(number) {
    const folders = this.#folder.names[number].split("/");
    const { state, confidence } = this.#standings[number] ?? {};
    const sure = $("review").ariaPressed === "true" && confidence?.toFixed(2);
    const parts = [folders.pop(), folders.join("/"), sure];
    return (MARKS[state] ?? "") + parts.filter(Boolean).join(" · ");
  }
}
