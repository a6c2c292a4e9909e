// Saving, its receipt, and the questions that keep work from being lost.

import { $, ask, setItems, setText } from "../dom.js";
import { dismiss, tellFailure } from "./notice.js";

export class Saving {
  #work = null;
  #busy = false;
  #receipt = null;
  #closed = false;

  constructor() {
    $("save").onclick = () => this.#save();
    $("copy").onclick = () => this.#copy().catch(tellFailure);
    $("receipt-close").onclick = () => {
      this.#closed = true;
      this.show(this.#work);
    };
    addEventListener("beforeunload", (event) => this.#work?.unsaved && event.preventDefault());
  }

  show(work) {
    this.#work = work;
    $("save").disabled = !work;
    const state = work?.unsaved ? "Unsaved" : work?.revision ? "Saved" : "";
    setText($("state"), this.#busy ? "Saving…" : state);
    if (work?.receipt && work.receipt !== this.#receipt) this.#fill(work.receipt);
    $("receipt").hidden = !work?.receipt || work.unsaved || this.#closed;
  }

  /** Resolve to whether the picture may be left, after saving it if the user wishes. */
  async mayLeave() {
    if (!this.#work?.unsaved) return true;
    const answer = await ask($("leave-dialog"));
    if (answer === "save") await this.#save();
    return answer === "discard" || (answer === "save" && !this.#work.unsaved);
  }

  async #save() {
    if (this.#busy) return;
    this.#busy = true;
    dismiss();
    this.show(this.#work);
    await saveOrAsk(this.#work).catch(tellFailure);
    this.#busy = false;
    this.show(this.#work);
  }

  #fill(receipt) {
    this.#receipt = receipt;
    this.#closed = false;
    setItems($("files"), receipt.files);
    setItems($("command"), receipt.command.split(/(?<= )(?=--)/), "span"); // wraps between options
    setText($("copy"), "Copy");
  }

  async #copy() {
    await navigator.clipboard.writeText(this.#receipt.command);
    setText($("copy"), "Copied");
  }
}

async function saveOrAsk(work, replace = []) {
  try {
    await work.save(replace);
  } catch (error) {
    if (!error.atRisk) throw error;
    setItems($("at-risk"), error.atRisk);
    if (await ask($("replace-dialog"))) await saveOrAsk(work, error.atRisk);
  }
}
