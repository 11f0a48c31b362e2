// The form that adds or edits a channel.

import { askInForm } from "../components/dialog.js";
import { checkbox, field, filledIn, input, typeChooser } from "../components/form.js";
import { patch, put } from "../scripts/api.js";
import { h } from "../scripts/dom.js";
import { ensureSession, scopedPath } from "../scripts/loading.js";
import { KINDS } from "../scripts/signal-kinds.js";
import { checkName, nameAndScope } from "./card.js";

const url = (label, hint) => ({
  name: "url",
  label,
  hint: `${hint} Only its host is shown again.`,
  type: "url",
  required: true,
});

export const TYPES = {
  webhook: { label: "Webhook", fields: [url("URL", "It receives each signal as a signed POST.")] },
  slack: { label: "Slack", fields: [url("Webhook URL", "From Incoming Webhooks in your Slack app.")] },
  discord: { label: "Discord", fields: [url("Webhook URL", "From Integrations in the channel's settings.")] },
  telegram: {
    label: "Telegram",
    fields: [
      {
        name: "token",
        label: "Bot token",
        hint: "From BotFather. It is never shown again.",
        type: "password",
        required: true,
      },
      { name: "chat_id", label: "Chat", hint: "The chat's number, or a public channel's @name.", required: true },
      { name: "thread_id", label: "Topic (optional)" },
      { name: "api_url", label: "Bot API server (optional)", type: "url" },
    ],
  },
  ntfy: {
    label: "ntfy",
    fields: [
      url("Topic URL", "Choose a topic that nobody can guess."),
      { name: "token", label: "Access token (optional)", type: "password" },
    ],
  },
  email: {
    label: "E-mail",
    fields: [
      { ...url("SMTP server", "Such as smtps://user:password@smtp.example.com."), type: "password" },
      { name: "from", label: "From", required: true },
      { name: "to", label: "To", hint: "Up to 10 addresses, with commas.", required: true },
    ],
  },
  sns: {
    label: "SNS",
    fields: [],
    note: "Sends to the stack's own topic, and so to the e-mail addresses subscribed to it.",
  },
};

/** With `settings`, for an edit: what the server does not show may be left empty, and then stays. */
function typeFields(type, settings) {
  const toField = ({ label, hint, name, ...attributes }) => {
    const stored =
      settings && (name in settings ? { value: settings[name] } : { required: false, placeholder: "Unchanged" });
    return field(label, input(name, { ...attributes, ...stored }), hint);
  };
  return [TYPES[type].note && h("p.muted", TYPES[type].note), TYPES[type].fields.map(toField)];
}

function kindFields(kinds) {
  const ticks = Object.entries(KINDS).map(([kind, { label }]) =>
    checkbox(label, "kinds", kinds?.includes(kind) ?? true, kind),
  );
  return h("details", { open: !!kinds }, h("summary", "Signals to send"), h("div.ticks", ticks));
}

function readKinds(data) {
  const kinds = data.getAll("kinds");
  if (!kinds.length) throw new Error("Tick at least one kind of signal to send.");
  return kinds.length < Object.keys(KINDS).length ? kinds : null;
}

export function addChannel(existing) {
  const types = Object.entries(TYPES).map(([type, { label }]) => [type, label]);
  const save = async (data) => {
    const { name, scope = "session", ...given } = filledIn(data);
    checkName("channel", { name, scope }, existing);
    await ensureSession();
    return put(scopedPath("channels", { name, scope }), { ...given, kinds: readKinds(data) });
  };
  return askInForm(
    "Add a channel",
    [nameAndScope(), typeChooser(types, typeFields), kindFields()],
    "Add channel",
    save,
    "medium",
  );
}

export function editChannel(channel) {
  const { settings, type, paired_people, kinds } = channel;
  const save = (data) => {
    const cleared = Object.keys(settings).filter((name) => data.get(name)?.trim() === "");
    const given = Object.entries(filledIn(data)).filter(([name, text]) => text !== settings[name]);
    const changes = Object.fromEntries([...cleared.map((name) => [name, null]), ...given]);
    return patch(scopedPath("channels", channel), { ...changes, kinds: readKinds(data) });
  };
  return askInForm(
    `Edit ${channel.name}`,
    [!paired_people && type in TYPES && typeFields(type, settings), kindFields(kinds)],
    "Save channel",
    save,
    "medium",
  );
}
