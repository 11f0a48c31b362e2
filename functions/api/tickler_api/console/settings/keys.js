// API keys, and the access that assistants were given through OAuth.

import { button, smallButton } from "../components/button.js";
import { askInForm, confirm, showSecret } from "../components/dialog.js";
import { checkbox, field, filledIn, input } from "../components/form.js";
import { empty } from "../components/labels.js";
import { toast } from "../components/toast.js";
import { getPages, post, remove } from "../scripts/api.js";
import { h } from "../scripts/dom.js";
import { managesTenant, state } from "../scripts/state.js";
import { dateOf } from "../scripts/time.js";
import { card, listRow, loaded, needsPermission } from "./card.js";

const EXPLANATION =
  "Each key is a way in for a person or a program. Assistants that signed in through OAuth are listed too.";
const PERMISSIONS = {
  approve: "approve: press “Do it”",
  channels: "channels: manage its session's channels",
  commands: "commands: schedule shell commands",
  admin: "admin: everything, including keys",
};

export function keySettings() {
  if (!managesTenant()) return needsPermission("Keys", EXPLANATION, "an admin key that is not tied to a session");
  const list = loaded(
    "the keys",
    () => getPages("/v1/keys?limit=100", Infinity),
    ({ items }) =>
      items.length
        ? h("ul.rows", items.map(row))
        : empty("key", "No stored keys", "Make one for each program, so that each can be revoked alone."),
  );

  function row({ id, permissions, session, created_at, oauth }) {
    const isMine = id === state.me.key_id;
    const name = oauth?.client_name ?? id;
    const revoke = async () => {
      const effect = oauth
        ? "It loses its access until you connect it again."
        : "It stops working, and so does any assistant that it let in. Its tasks go on.";
      if (
        !(await confirm(
          `Revoke ${name}?`,
          `${isMine ? "This is the key that you are signed in with. " : ""}${effect}`,
          "Revoke",
        ))
      )
        return;
      await remove(`/v1/keys/${id}`);
      toast(`Revoked ${name}.`);
      await list.reload();
    };
    const facts = [
      isMine && "This key",
      oauth && `OAuth, for ${oauth.redirect_host}, given by ${oauth.given_by}`,
      permissions.join(", ") || "Reminders and prompts",
      session ? `Session ${session}` : "All sessions",
      `Made ${dateOf(created_at)}`,
    ];
    return listRow({
      key: id,
      drawing: oauth ? "prompt" : "key",
      tone: oauth ? "prompt" : "plain",
      name,
      facts,
      controls: smallButton("Revoke…", revoke),
    });
  }

  async function add() {
    const fields = [
      field("Session", input("session", { placeholder: "All sessions" }), "Name one, and the key sees no other."),
      h(
        "fieldset",
        h("legend", "Besides reminders and prompts, it may"),
        Object.entries(PERMISSIONS).map(([name, label]) => checkbox(label, "permissions", false, name)),
      ),
    ];
    const made = await askInForm("Make a key", fields, "Make key", (data) =>
      post("/v1/keys", { session: filledIn(data).session, permissions: data.getAll("permissions") }),
    );
    if (!made) return;
    showSecret("The key is ready", "Anyone who has it can do all that it may.", "New key", made.key);
    await list.reload();
  }

  return card("Keys", EXPLANATION, button("Make a key", add, { look: "primary", drawing: "plus" }), list.node);
}
