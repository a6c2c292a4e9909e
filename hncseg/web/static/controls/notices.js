// The messages over the stage. Each is about one thing, named by a key, and goes with it.

import { $, element } from "../dom.js";

const told = new Map();

/** `actions` has a function for the label of each button. A dismissed text is not told again. */
export function tell(key, text, actions = {}, kind = "") {
  if (told.get(key)?.text === text) return;
  withdraw(key);
  const notice = $("notice-template").content.firstElementChild.cloneNode(true);
  const [line, close] = notice.children;
  if (kind) notice.classList.add(kind);
  line.textContent = text;
  close.onclick = () => notice.remove();
  for (const [textContent, onclick] of Object.entries(actions)) {
    close.before(element("button", { type: "button", textContent, onclick }));
  }
  told.set(key, { text, notice });
  $("notices").append(notice);
}

export function tellFailure(key, { message }, actions) {
  tell(key, `Error: ${message}`, actions, "failure");
}

export function withdraw(key) {
  told.get(key)?.notice.remove();
  told.delete(key);
}

export function withdrawAll() {
  for (const key of told.keys()) withdraw(key);
}
