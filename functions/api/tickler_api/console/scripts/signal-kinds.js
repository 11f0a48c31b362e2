// How each kind of signal is named, drawn and filtered.

export const KINDS = {
  reminder: { label: "Reminder", drawing: "reminder", tone: "reminder" },
  result: { label: "Result", drawing: "check", tone: "good", fromWork: true },
  failure: { label: "Failure", drawing: "alert", tone: "bad", fromWork: true },
  notice: { label: "Notice", drawing: "info", tone: "plain", fromWork: true },
  reply: { label: "Reply", drawing: "chat", tone: "prompt", fromWork: true },
  "prompt.due": { label: "Prompt due", drawing: "prompt", tone: "prompt" },
  "schedule.fire": { label: "Ready to do", drawing: "ask", tone: "accent" },
  approval: { label: "Needs approval", drawing: "ask", tone: "accent", fromWork: true },
};

export const FILTERS = {
  all: { label: "All", kinds: null },
  failures: { label: "Failures", kinds: ["failure"] },
  approvals: { label: "To do", kinds: ["approval", "schedule.fire"] },
  reminders: { label: "Reminders", kinds: ["reminder"] },
  results: { label: "Results", kinds: ["result", "reply"] },
  other: { label: "Other", kinds: ["notice", "prompt.due"] },
};

/** These go to the top of the open signals, in this order. */
export const URGENT_KINDS = ["failure", "approval", "schedule.fire"];

/** What an approval calls when the chat's model has written a command. Its text shows the command. */
export const SAVE_TASK = "tickler:save_task";

export const kindOf = (signal) => KINDS[signal.kind] ?? KINDS.notice;
