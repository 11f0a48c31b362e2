// The settings page. The address bar names its section, as in #settings/channels.

import { icon } from "../components/icons.js";
import { byId, h } from "../scripts/dom.js";
import { state, watch } from "../scripts/state.js";
import { channelSettings } from "./channels.js";
import { chatSettings } from "./chats.js";
import { connectionSettings } from "./connections.js";
import { keySettings } from "./keys.js";
import { sessionSettings } from "./session.js";
import { usageSettings } from "./usage.js";

const SECTIONS = {
  session: ["Session", "clock", sessionSettings],
  channels: ["Channels", "channel", channelSettings],
  chats: ["Chats", "chat", chatSettings],
  connections: ["Connections", "link", connectionSettings],
  keys: ["Keys", "key", keySettings],
  usage: ["Usage", "chart", usageSettings],
};

export const isInSettings = () => /^#settings(\/|$)/.test(location.hash);

export function startSettings() {
  const page = byId("settings");
  const content = h("div.stack");
  const links = Object.entries(SECTIONS).map(([name, [label, drawing]]) =>
    h("a.choice", { href: `#settings/${name}`, key: name }, icon(drawing), label),
  );
  page.append(h("nav", { "aria-label": "Settings" }, links), content);
  let shown = null;
  watch(() => {
    const asked = location.hash.split("/")[1];
    const wanted = isInSettings() && state.session ? (Object.hasOwn(SECTIONS, asked) ? asked : "session") : null;
    page.hidden = !isInSettings();
    if (wanted === shown) return;
    shown = wanted;
    for (const link of links) link.setAttribute("aria-current", link.dataset.key === wanted);
    // Built once for each visit, so that a poll never disturbs what is being typed.
    content.replaceChildren(...(wanted ? [SECTIONS[wanted][2]()].flat() : []));
  });
}
