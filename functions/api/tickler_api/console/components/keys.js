// Arrow keys in lists and menus.

export function moveFocus(event, items) {
  const at = items.findLastIndex((item) => item.contains(event.target));
  const inField = event.target.matches("input");
  const to = { ArrowDown: at + 1, ArrowUp: at - 1, ...(!inField && { Home: 0, End: items.length - 1 }) }[event.key];
  if (to === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  items[to]?.focus();
}

/** Up and Down move among a panel's rows. On a row, each of `shortcuts` presses the button that its selector finds. */
export function addRowKeys(panel, shortcuts) {
  panel.addEventListener("keydown", (event) => {
    moveFocus(event, [...panel.querySelectorAll("li.row")]);
    const selector = event.target.matches("li.row") && !event.ctrlKey && !event.metaKey && shortcuts[event.key];
    if (!selector) return;
    event.preventDefault();
    event.target.querySelector(selector)?.click();
  });
}
