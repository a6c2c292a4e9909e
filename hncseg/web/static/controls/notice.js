// The one message shown over the stage.

import { $ } from "../dom.js";

const notice = $("notice");

/** `action` is {label, run}, for a button beside the text. */
export function tell(text, action) {
  notice.className = "floating";
  notice.hidden = false;
  notice.firstElementChild.textContent = text;
  Object.assign($("notice-action"), { hidden: !action, textContent: action?.label ?? "" });
  $("notice-action").onclick = () => {
    dismiss();
    action.run();
  };
}

export function tellFailure({ message }) {
  tell(`Error: ${message}`);
  notice.classList.add("failure");
}

export function dismiss() {
  notice.hidden = true;
}

$("notice-close").onclick = dismiss;
