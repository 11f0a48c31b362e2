// The session switcher.

import { openDialog } from "../components/dialog.js";
import { field, form } from "../components/form.js";
import { icon } from "../components/icons.js";
import { pill } from "../components/labels.js";
import { isSessionName, switchSession } from "../scripts/credentials.js";
import { h } from "../scripts/dom.js";
import { makeSession } from "../scripts/loading.js";
import { state } from "../scripts/state.js";
import { count } from "../scripts/text.js";
import { browserZone } from "../scripts/time.js";

export function openSessions() {
  const sessions = state.sessions.toSorted((one, other) => one.id.localeCompare(other.id));
  openDialog("Sessions", [
    h("p.muted", "A session is one conversation, with its own zone, tasks, inbox and channels."),
    sessions.length > 0 && h("ul.choices", sessions.map(row)),
    state.me.session ? h("p.hint", `This key is tied to the session ${state.me.session}.`) : byName(),
  ]);
}

function row(session) {
  const current = session.id === state.name;
  const tasks = current ? (state.liveTasks?.length ?? session.live_tasks) : session.live_tasks;
  return h(
    "li",
    h(
      "button.choice",
      { type: "button", "aria-current": current, autofocus: current, onclick: () => switchSession(session.id) },
      h("span.grow", h("strong", session.id), h("small", `${count(tasks, "live task")} · ${session.timezone}`)),
      !session.open && pill("Closed", "warn"),
      current && icon("check"),
    ),
  );
}

function byName() {
  const input = h("input", { name: "name", required: true, autocomplete: "off", autocapitalize: "none" });
  const hint = `A new name makes a session${browserZone ? ` in your zone, ${browserZone}` : ""}.`;
  return form(field("Session name", input, hint), "Open session", async () => {
    const name = input.value.trim();
    if (!isSessionName(name)) throw new Error("A session's name is 1 to 128 letters, digits or any of _ . : @ -");
    await makeSession(name);
    switchSession(name);
  });
}
