// The parts of a signal that its row and the reading view share: its text, and its answers.

import { button, quietButton, smallButton } from "../components/button.js";
import { pill, status } from "../components/labels.js";
import { prose } from "../components/prose.js";
import { h } from "../scripts/dom.js";
import { isOpen, keepEdited } from "../scripts/inbox-list.js";
import { SAVE_TASK, kindOf } from "../scripts/signal-kinds.js";
import { changed, isUnfinished, may, state, taskById } from "../scripts/state.js";
import { exactJson, nameOf, showInvisible, withNames } from "../scripts/text.js";
import { local, now } from "../scripts/time.js";
import { deliveries } from "./deliveries.js";
import { openRun } from "./run-detail.js";
import { answerSignals, openSnoozeMenu, reopenSignals, resendMissed } from "./signal-actions.js";
import { callBox, recoveryButtons, retryCall } from "./task-actions.js";

const LAST_LINES = 4;

/** By signal id: the run of the latest "Try again". */
const retries = new Map();

const callIdOf = (signal) => retries.get(signal.id) ?? signal.skill_run_id;
const isSnoozed = (signal) => Date.parse(signal.snoozed_until) > now();

/** The task that it came from. A reminder's text says that already. */
export function sourceOf(signal) {
  const task = kindOf(signal).fromWork && taskById(signal.task_id);
  return signal.task_name ?? (task ? nameOf(task) : null);
}

/** `brief` keeps only the end of a failure's output, where the cause usually is. */
export function signalText(signal, brief) {
  const { kind, skill } = signal;
  // The heading has named the task already.
  const text =
    kind === "failure" && sourceOf(signal)
      ? signal.text.replace(/^The \w+ ".*?" failed(?=:| after)/, "Failed")
      : signal.text;
  if (skill === SAVE_TASK) {
    // The first line is the request, and the rest is what would run.
    const [request, ...rest] = showInvisible(text).split("\n");
    return [prose(request), h("pre.call", rest.join("\n"))];
  }
  // An approval's text ends with the input, which is shown in full below it.
  if (kind === "approval") return prose(text.replace(/ with \{[^]*$/, "."));
  const [, summary, output] = (kind === "failure" && text.match(/^([^]*? exited with code -?\d+): ([^]+)$/)) || [];
  if (!output) return prose(kind === "failure" || kind === "notice" ? withNames(text) : text, signal.format);
  const lines = output.trimEnd().split("\n");
  const shown = brief && lines.length > LAST_LINES ? ["…", ...lines.slice(-LAST_LINES)] : lines;
  return [
    prose(`${summary}.`),
    h(
      "pre.call.tail",
      shown.map((line) => h("span", line || " ")),
    ),
  ];
}

export function signalDetails(signal, brief) {
  // The console has a button where a note names the command for the whole output.
  const note = signal.note?.replace(/ For the [\w ]+: tickler show \S+/, "");
  const update = (latest) => {
    keepEdited(latest);
    changed();
  };
  return [
    note && h("p.hint.text", note),
    signal.skill && signal.skill !== SAVE_TASK && callBox(signal.skill, signal.input),
    signal.data && h("pre.call", exactJson(signal.data)),
    deliveries(signal, update, brief),
    signal.skill && h("div.outcome", { key: "outcome", role: "status" }, callOutcome(signal)),
  ];
}

/** It has the same height before and after "Do it", so that the rows below stay where they are. */
function callOutcome(signal) {
  const call = state.calls.get(callIdOf(signal));
  if (!call && signal.skill_run_id) return h("p.hint", "The call was started. View its run to see how it went.");
  if (!call && !isOpen(signal)) return h("p.hint", signal.elsewhere ? "It is no longer open." : "Nothing was called.");
  if (!call)
    return h(
      "p.hint",
      may("approve") ? "“Do it” acts once, and cannot be undone." : "“Do it” needs a key with the approve permission.",
    );
  const error = call.error ?? call.attempts?.findLast((attempt) => attempt.error)?.error;
  if (isUnfinished(call))
    return error ? status("clock", "warn", `Still trying: ${error}`) : status("clock", "plain", "Under way…");
  return call.status === "succeeded"
    ? status("check", "good", "It succeeded.")
    : status("alert", "bad", `Failed: ${error ?? call.status}`);
}

/** For one signal, or for a task's repeats, newest first. */
export function signalActions(signals, ...more) {
  const [newest] = signals;
  const open = signals.filter(isOpen);
  const runId = callIdOf(newest) ?? (kindOf(newest).fromWork && newest.run_id);
  return h(
    "div.actions.line",
    { key: "actions" },
    open.length ? answers(open) : answered(signals),
    more,
    runId && quietButton("View run", () => openRun(runId)),
  );
}

function answers(open) {
  const [newest] = open;
  const choice = ({ id, label }) =>
    button(label, () => answerSignals([newest], id), {
      look: id === "do_it" ? "small.primary" : "small",
      disabled: id === "do_it" && !may("approve"),
    });
  const done = smallButton(open.length > 1 ? `Done (${open.length})` : "Done", () => answerSignals(open, "done"), {
    key: "done",
  });
  const isAboutFailure =
    newest.kind === "failure" || (newest.kind === "notice" && taskById(newest.task_id)?.last_run?.status === "failed");
  const isCall = !newest.task_id && newest.text.startsWith("The skill ") && !newest.text.includes(SAVE_TASK);
  const recovery = [
    isAboutFailure && recoveryButtons(newest, newest.run_id, isCall),
    newest.failed_channel && smallButton("Resend what it missed", () => resendMissed(newest)),
  ]
    .flat()
    .filter(Boolean);
  const snooze = quietButton("Snooze", (anchor) => openSnoozeMenu(anchor, open), { "aria-haspopup": "menu" });
  return [newest.choices.length ? newest.choices.map(choice) : done, recovery.length ? recovery : snooze];
}

function answered(signals) {
  const [newest] = signals;
  if (newest.elsewhere) return pill("Answered elsewhere");
  if (newest.skill_run_id) {
    const retry = async () => {
      retries.set(newest.id, (await retryCall(callIdOf(newest))) ?? callIdOf(newest));
      changed();
    };
    const hasFailed = state.calls.get(callIdOf(newest))?.status === "failed" && newest.skill !== SAVE_TASK;
    return [pill("Approved", "good"), hasFailed && smallButton("Try again", retry)];
  }
  const label = isSnoozed(newest)
    ? smallButton(local(newest.snoozed_until), (anchor) => openSnoozeMenu(anchor, [newest]), {
        drawing: "clock",
        key: "snoozed",
        title: "Change the snooze",
        "aria-label": `Snoozed until ${local(newest.snoozed_until)}`,
      })
    : newest.status === "done"
      ? pill("Done", "good")
      : pill(newest.snoozed_until ? "Snoozed" : "Dismissed");
  const reopenable = signals.filter((signal) => !signal.elsewhere && (!signal.snoozed_until || isSnoozed(signal)));
  return [label, reopenable.length > 0 && quietButton("Undo", () => reopenSignals(reopenable))];
}
