// Buttons. Each press acts once, and on the button that the user saw.

import { h } from "../scripts/dom.js";
import { icon } from "./icons.js";
import { showError } from "./toast.js";

/** Does `work` once, however often the control is pressed meanwhile. Disabling the control would drop its focus. */
export async function whileBusy(control, work, onProblem = showError) {
  if (control.hasAttribute("aria-busy")) return;
  control.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (error) {
    onProblem(error);
  } finally {
    control.removeAttribute("aria-busy");
  }
}

/** The second click of a double click, or a held key, would land on whatever has taken the button's place. */
export function ignoreRepeatedPresses() {
  const ignore = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && ignore(event), true);
  addEventListener(
    "keydown",
    (event) =>
      event.repeat &&
      event.key === "Enter" &&
      !event.shiftKey &&
      !event.target.closest("dialog textarea") &&
      ignore(event),
    true,
  );
}

export function button(label, work, { look, drawing, ...attributes } = {}) {
  const onclick = ({ currentTarget }) => whileBusy(currentTarget, () => work(currentTarget));
  return h(
    look ? `button.button.${look}` : "button.button",
    { type: "button", key: label, onclick, ...attributes },
    drawing && icon(drawing),
    h("span", label),
  );
}

export const smallButton = (label, work, attributes) => button(label, work, { look: "small", ...attributes });
export const quietButton = (label, work, attributes) => button(label, work, { look: "small.quiet", ...attributes });

/** Its label is for screen readers and the tooltip. */
export const iconButton = (label, drawing, work, attributes) =>
  button(label, work, { look: "quiet.square", drawing, title: label, ...attributes });

/** One of a few: `options` are `[value, label]`. */
export function segments(label, options, chosen, choose, look = "segments") {
  const segment = ([value, text]) => {
    const onclick = ({ currentTarget }) => whileBusy(currentTarget, () => choose(value));
    return h("button", { type: "button", key: value, "aria-pressed": value === chosen, onclick }, text);
  };
  return h(`div.${look}`, { role: "group", "aria-label": label }, options.map(segment));
}
