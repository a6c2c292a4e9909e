// Finding and filling elements. Text is only ever set as text, since file names can hold anything.

export const $ = (id) => document.getElementById(id);

/** The value of the checked radio button in a group. */
export const chosen = (group) => document.querySelector(`[name="${group}"]:checked`).value;

/** Leave unchanged text alone, so that screen readers do not repeat it. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function setItems(parent, texts, tag = "li") {
  parent.replaceChildren(...texts.map((text) => element(tag, {}, text)));
}

/** Leave alone what the user is typing into. */
export function setValue(input, value) {
  if (document.activeElement !== input || !input.matches("[type=text], [type=number]")) {
    input.value = value;
  }
}

/** Open a dialog, and resolve to the value of the button that closes it; "" if none does. */
export function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}
