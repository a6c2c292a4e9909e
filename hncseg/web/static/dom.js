// Finding and filling elements. Text is only ever set as text, since file names can hold anything.

export const $ = (id) => document.getElementById(id);

/** The value of the checked radio button in a group. */
export const chosen = (group) => document.querySelector(`[name="${group}"]:checked`).value;

/** Leave unchanged text alone, so that screen readers do not repeat it. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function setItems(parent, texts, tag = "li") {
  const item = (textContent) => Object.assign(document.createElement(tag), { textContent });
  parent.replaceChildren(...texts.map(item));
}

/** Open a dialog, and resolve to the value of the button that closes it; "" if none does. */
export function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}
