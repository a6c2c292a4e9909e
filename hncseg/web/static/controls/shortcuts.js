// Makes each key in an aria-keyshortcuts attribute press its control, so the page lists them once.

import { $ } from "../dom.js";

const BRUSH_KEYS = { "[": "stepDown", "]": "stepUp" };

export function listenForShortcuts() {
  const controls = new Map();
  for (const control of document.querySelectorAll("[aria-keyshortcuts]")) {
    for (const keys of control.getAttribute("aria-keyshortcuts").split(" ")) {
      controls.set(keys.toLowerCase(), control);
    }
  }
  addEventListener("keydown", (event) => {
    const keys = nameOf(event);
    const isTyped =
      event.target.matches("[type=number], [type=text]") && !/\+(s|enter)$/.test(keys);
    const isScrolled = event.target.matches("select") && keys.startsWith("page");
    const forBrowser = event.altKey && /^\w$/.test(event.key);
    if (isTyped || isScrolled || forBrowser || event.target.closest("dialog")) return;
    if (keys in BRUSH_KEYS) {
      $("brush-size")[BRUSH_KEYS[keys]]();
      $("brush-size").dispatchEvent(new Event("input", { bubbles: true }));
    } else if (controls.has(keys)) {
      event.preventDefault();
      const control = controls.get(keys);
      if (isOffered(control)) control.click();
    }
  });
}

/** A control that this mode or picture lacks has no keys; one in a closed section has. */
const isOffered = (control) =>
  !control.closest("[hidden]") &&
  (control.closest("[data-modes]")?.dataset.modes.includes(document.body.dataset.mode) ?? true);

/** Shift counts only with Control or Meta: alone, like AltGr, it is how some keys are typed. */
function nameOf(event) {
  const key = event.key === "+" ? "plus" : event.key.toLowerCase();
  const command = event.metaKey ? "meta" : event.ctrlKey && !event.altKey && "control";
  return command ? `${command}+${event.shiftKey ? "shift+" : ""}${key}` : key;
}
