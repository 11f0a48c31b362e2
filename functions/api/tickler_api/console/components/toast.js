// A short message at the foot of the page.

import { byId, h } from "../scripts/dom.js";
import { icon } from "./icons.js";

const SHOWN_MS = { good: 6_000, bad: 12_000 };

/** A modal dialog hides the rest of the page from eyes and screen readers, so it has toasts of its own. */
export function toast(text, tone = "good") {
  const place = [...document.querySelectorAll("dialog[open] > .toasts")].at(-1) ?? byId("toasts");
  const note = h(`p.toast.${tone}`, icon(tone === "good" ? "check" : "alert"), h("span", text));
  place.replaceChildren(note);
  setTimeout(() => note.remove(), SHOWN_MS[tone]);
}

export const showError = (error) => toast(error.message, "bad");
