// Modal dialogs. The browser keeps focus inside, closes them on Escape, and gives focus back.

import { h, render } from "../scripts/dom.js";
import { watch } from "../scripts/state.js";
import { button, iconButton } from "./button.js";
import { copyField, form } from "./form.js";

export function openDialog(title, body, look = "narrow") {
  const dialog = h(
    `dialog.dialog.${look}`,
    { "aria-label": title },
    h(
      "header",
      h("h2", title),
      iconButton("Close", "close", () => dialog.close()),
    ),
    h("div.dialog-body", body),
    h("div.toasts", { "aria-live": "polite" }),
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Keeps `node` showing `content()` until the dialog closes. Returns a function that draws it at once. */
export function keepDrawn(dialog, node, content) {
  const draw = () => render(node, content());
  dialog.addEventListener("close", watch(draw));
  return draw;
}

/** Whether the user chose `verb`. Focus starts on the harmless answer. */
export function confirm(title, body, verb, { look = "danger", refusal = "Keep it" } = {}) {
  const dialog = openDialog(title, [
    typeof body === "string" ? h("p.muted", body) : body,
    h(
      "footer.buttons",
      button(refusal, () => dialog.close(), { autofocus: true }),
      button(verb, () => dialog.close(verb), { look }),
    ),
  ]);
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === verb)));
}

/** Resolves to what `submit` returned, or to undefined if the user gave up. */
export function askInForm(title, fields, verb, submit, look) {
  let result;
  const save = async (data) => {
    result = await submit(data);
    dialog.close();
  };
  const dialog = openDialog(
    title,
    form(fields, verb, save, { otherButtons: button("Discard", () => dialog.close()) }),
    look,
  );
  dialog.querySelector("form :is(input, textarea, select)")?.focus();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(result)));
}

export function showSecret(title, explanation, label, secret) {
  const dialog = openDialog(title, [
    h("p.muted", `${explanation} Copy it now: it is shown only once.`),
    copyField(label, secret),
    h(
      "footer.buttons",
      button("I have saved it", () => dialog.close(), { look: "primary" }),
    ),
  ]);
}
