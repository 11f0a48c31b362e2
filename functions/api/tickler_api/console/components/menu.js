// A menu that floats over the page, so that opening it moves nothing.

import { h } from "../scripts/dom.js";
import { whileBusy } from "./button.js";
import { icon } from "./icons.js";
import { moveFocus } from "./keys.js";

const GAP = 6;

/** `items` are `{label, work, drawing, tone}`. Any that is false is left out. */
export function openMenu(anchor, label, items) {
  const close = () => {
    menu.remove();
    anchor.focus({ preventScroll: true });
  };
  const entry = ({ label, work, drawing, tone }) => {
    const onclick = () => {
      close();
      whileBusy(anchor, work);
    };
    return h(
      "button",
      { type: "button", role: "menuitem", tabindex: -1, "data-tone": tone, onclick },
      drawing && icon(drawing),
      label,
    );
  };
  const onkeydown = (event) => (event.key === "Tab" ? close() : moveFocus(event, [...menu.children]));
  const menu = h(
    "div.menu",
    { popover: "auto", role: "menu", "aria-label": label, onkeydown },
    items.filter(Boolean).map(entry),
  );
  menu.addEventListener("toggle", ({ newState }) => newState === "closed" && menu.remove());
  (anchor.closest("dialog") ?? anchor.closest("main")).append(menu);
  menu.showPopover();

  const [at, size] = [anchor.getBoundingClientRect(), menu.getBoundingClientRect()];
  const fitsBelow = at.bottom + size.height + 2 * GAP < innerHeight;
  menu.style.top = `${Math.max(GAP, fitsBelow ? at.bottom + GAP : at.top - size.height - GAP)}px`;
  menu.style.left = `${Math.max(GAP, Math.min(at.left, innerWidth - size.width - 2 * GAP))}px`;
  menu.firstChild.focus();
}
