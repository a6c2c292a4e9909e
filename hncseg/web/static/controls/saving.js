// Saving, its receipt, and the questions that keep work from being lost.

import { Silence } from "../api.js";
import { $, ask, setItems, setText } from "../dom.js";
import { tellFailure, withdraw } from "./notices.js";

const STATES = {
  new: "",
  saving: "Saving…",
  saved: "Saved",
  drafted: "Draft kept",
  unsaved: "Unsaved",
  changed: "Differs on disk",
  unknown: "No connection",
};

export class Saving {
  #work = null;
  #receipt = null;
  #closed = false;
  #saving = null;

  constructor(folder, goOn) {
    $("save").onclick = () => this.#save();
    $("save-next").hidden = folder.names.length === 1;
    $("save-next").onclick = async () => (await this.#save()) && goOn();
    $("copy").onclick = () => this.#copy().catch((error) => tellFailure("copy", error));
    $("receipt-close").onclick = () => {
      this.#closed = true;
      this.show(this.#work);
    };
    addEventListener("beforeunload", (event) => {
      if (["unsaved", "saving"].includes(this.#work?.keeping.state)) event.preventDefault();
    });
  }

  show(work) {
    this.#work = work;
    const { state = "new", receipt } = work?.keeping ?? {};
    $("save").disabled = $("save-next").disabled = !work;
    setText($("state"), STATES[state]);
    if (receipt && receipt !== this.#receipt) this.#fill(receipt);
    $("receipt").hidden = !receipt || state !== "saved" || this.#closed;
  }

  /** Resolve to whether the picture may be left, after saving it if the user wishes. */
  async mayLeave() {
    const work = this.#work;
    await this.#saving;
    if (work !== this.#work || !work?.keeping.isUnsaved) return true;
    const answer = await ask($("leave-dialog"));
    if (answer === "save") return this.#save();
    if (answer === "discard") work.keeping.discard();
    if (answer !== "later") return answer === "discard";
    await work.keeping.keep();
    return work.keeping.isDrafted;
  }

  /** Resolve to whether all that is on the page has been saved. */
  #save() {
    return (this.#saving ??= saveOrAsk(this.#work).finally(() => (this.#saving = null)));
  }

  #fill(receipt) {
    this.#receipt = receipt;
    this.#closed = false;
    setItems($("files"), receipt.files);
    setItems($("notes"), receipt.notes, "p");
    setItems($("command"), receipt.command.split(/(?<= )(?=--)/), "span"); // wraps between options
    setText($("copy"), "Copy");
  }

  async #copy() {
    await navigator.clipboard.writeText(this.#receipt.command);
    setText($("copy"), "Copied");
  }
}

async function saveOrAsk(work, replace = []) {
  withdraw("save");
  try {
    await work.keeping.save(replace);
    return !work.keeping.isUnsaved;
  } catch (error) {
    if (error.atRisk) {
      setItems($("at-risk"), error.atRisk);
      return Boolean(await ask($("replace-dialog"))) && saveOrAsk(work, error.atRisk);
    }
    if (!(error instanceof Silence)) tellFailure("save", error);
    work.keeping.look();
    return false;
  }
}
