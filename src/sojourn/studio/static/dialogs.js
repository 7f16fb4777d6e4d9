// Questions and passing messages.

import { byId, element } from "widgets";

let fading;

export function tell(text) {
  Object.assign(byId("toast"), { textContent: text, hidden: false });
  clearTimeout(fading);
  fading = setTimeout(() => (byId("toast").hidden = true), 3000 + 50 * text.length);
}

/** Gives the label of the button chosen or, with an `entry` to edit, its text; null if the user backs out. */
export function question(title, explanation, labels, entry) {
  const input = element("input", { value: entry ?? "", hidden: entry === undefined, spellcheck: false, ariaLabel: title });
  const buttons = labels.map((label, at) => element("button", { value: label, className: at ? "plain" : "primary" }, label));
  const cancel = element("button", { value: "", className: "plain" }, "Cancel");
  const form = element("form", { method: "dialog" }, element("h2", {}, title), element("p", {}, explanation), input, element("footer", {}, ...buttons, cancel));
  const dialog = document.body.appendChild(element("dialog", { className: "question" }, form));
  dialog.showModal();
  input.select();
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue ? (entry === undefined ? dialog.returnValue : input.value.trim()) : null);
  }));
}
