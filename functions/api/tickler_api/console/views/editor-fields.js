// The task editor's fields, and the request that their changes make.

import { iconButton } from "../components/button.js";
import { checkbox, field, input, select } from "../components/form.js";
import { h } from "../scripts/dom.js";
import { capital, jobOf, splitList } from "../scripts/text.js";
import { toLocalInput } from "../scripts/time.js";

const NOTIFY = [
  ["always", "Every time"],
  ["output", "Only if there is output"],
  ["changes", "Only if it changes"],
  ["failures", "Only if it fails"],
];
const NUMBERS = new Set(["retries", "max_runs", "daily_token_limit"]);
const FLAGS = new Set(["urgent", "memory", "summarize", "auto_pause"]);
const WATCH = ["watch_url", "watch_command", "watch_select", "watch_ignore"];

const group = (title, isOpen, ...fields) =>
  h("details", { open: !!isOpen }, h("summary", title), h("div.stack", fields));

export const jobField = (task) =>
  field(
    capital(task.kind),
    h("textarea", { name: task.kind, rows: 2, required: true, "data-kind": task.kind }, jobOf(task)),
  );

export function boundFields(task) {
  const removable = (label, control) => {
    const clear = () => {
      control.value = "";
      control.dispatchEvent(new Event("input", { bubbles: true }));
    };
    return h("div.joined", field(label, control), iconButton(`Remove: ${label}`, "close", clear));
  };
  const instant = (name) =>
    input(name, { type: "datetime-local", value: task[name] && toLocalInput(task[name], task.timezone) });
  const runs = input("max_runs", { type: "number", min: 1, value: task.max_runs, placeholder: "No limit" });
  return group(
    "Start and end",
    task.start_at || task.until || task.max_runs,
    h(
      "div.pairs.wide",
      removable("Starts", instant("start_at")),
      removable("Ends", instant("until")),
      removable("Most runs", runs),
    ),
  );
}

export function optionFields(task, channelNames) {
  const text = (name, more) => input(name, { value: task[name], ...more });
  const choice = (name, choices) => select(name, choices, task[name]);
  const isReminder = task.kind === "reminder";
  const names = [...new Set([...channelNames, ...(task.channels ?? [])])];
  const watch = task.watch ?? {};
  return [
    group(
      "Notifications",
      false,
      h(
        "div.pairs",
        field("Tell me", choice("notify", NOTIFY)),
        isReminder && field("Nag until done, every", text("nag", { placeholder: "Such as 10m" })),
      ),
      checkbox("Send it in quiet hours too", "urgent", task.urgent),
      names.length > 0 &&
        h(
          "fieldset",
          h("legend", "Only to these channels (none ticked means all)"),
          h(
            "div.ticks",
            names.map((name) => checkbox(name, "channels", task.channels?.includes(name), name)),
          ),
        ),
    ),
    task.kind !== "command" &&
      group(
        task.kind === "prompt" ? "Watch and memory" : "Watch",
        false,
        watch.command
          ? field(
              "Command to watch",
              input("watch_command", { value: watch.command }),
              "It runs only when the output has changed.",
            )
          : field(
              "Address to watch",
              input("watch_url", { type: "url", value: watch.url, placeholder: "A page, a feed or JSON" }),
              "It runs only when this has changed.",
            ),
        field(
          "Part to watch",
          input("watch_select", { value: watch.select, placeholder: "A CSS selector, or JMESPath for JSON" }),
        ),
        field(
          "Lines to ignore",
          h("textarea", { name: "watch_ignore", rows: 2, placeholder: "Updated at *" }, watch.ignore?.join("\n")),
          "One wildcard pattern a line.",
        ),
        task.kind === "prompt" && checkbox("Remember the last result and notes between runs", "memory", task.memory),
      ),
    group(
      "Options",
      false,
      h(
        "div.pairs",
        field("Name", text("name", { placeholder: "morning-digest" })),
        field("Time zone", text("timezone")),
        field(
          "If it is late",
          choice("catch_up", [
            ["latest", "Run it once"],
            ["skip", "Skip after 5 min"],
          ]),
        ),
        !isReminder && [
          field(
            "If it is still running",
            choice("overlap", [
              ["skip", "Skip the next"],
              ["allow", "Run both"],
            ]),
          ),
          field("Timeout", text("timeout", { placeholder: "30m" })),
          field("Model timeout", text("model_timeout", { placeholder: "15m" })),
          field(
            "Retries",
            choice(
              "retries",
              [3, 2, 1, 0].map((number) => [number, number]),
            ),
          ),
          field("Model", text("model", { placeholder: "The session's" })),
          field(
            "Tokens a day",
            text("daily_token_limit", { type: "number", min: 0, placeholder: "No limit of its own" }),
          ),
        ],
        task.kind === "prompt" &&
          field(
            "History",
            choice("context", [
              ["group", "Include it"],
              ["isolated", "Leave it out"],
            ]),
          ),
        task.kind === "prompt" &&
          field("Tools", input("tools", { value: task.tools?.join(", "), placeholder: task.tools ? "None" : "All" })),
        task.kind === "command" && field("Folder", text("cwd", { placeholder: "The workspace" })),
      ),
      !isReminder && checkbox("Summarize long output", "summarize", task.summarize ?? true),
      (!isReminder || task.watch) &&
        checkbox("Pause after five failed runs in a row", "auto_pause", task.auto_pause ?? true),
    ),
  ];
}

/** Only what differs between the two states of the form, so that the rest stays. Null puts an option back to its default. */
export function changesBetween(before, after) {
  const differs = (name) => String(before.getAll(name)) !== String(after.getAll(name));
  const names = [...new Set([...before.keys(), ...after.keys()])].filter(differs);
  const changes = Object.fromEntries(
    names.filter((name) => !WATCH.includes(name)).map((name) => [name, readValue(name, after)]),
  );
  if (WATCH.some(differs)) changes.watch = readWatch(after);
  return changes;
}

function readValue(name, data) {
  if (FLAGS.has(name)) return data.has(name);
  if (name === "channels") return data.has(name) ? data.getAll(name) : null;
  const text = data.get(name) ?? "";
  if (["reminder", "prompt", "command"].includes(name)) return text;
  if (!text.trim()) return null;
  return NUMBERS.has(name) ? Number(text) : name === "tools" ? splitList(text) : text.trim();
}

function readWatch(data) {
  const [url, command, select, ignore] = WATCH.map((name) => data.get(name)?.trim() || undefined);
  return url || command ? { url, command, select, ignore: splitList(ignore ?? "", "\n") } : null;
}
