// When to look again. Every request costs money in a stack, so the pace follows the user's attention.

import { tidyInbox } from "./inbox-list.js";
import { load } from "./loading.js";
import { oneAtATime } from "./one-at-a-time.js";
import { changed, state } from "./state.js";
import { MINUTE, clockAgrees, now } from "./time.js";

const AWAITING_MS = 2_000; // the user has just started something, and waits to see it end
const ACTIVE_MS = 10_000;
const IDLE_MS = MINUTE;
const AWAITING_FOR_MS = 30_000;
const ACTIVE_FOR_MS = 2 * MINUTE;
const WHOLE_EVERY_MS = 5 * MINUTE;

const followers = new Set();
let timer;
let touchedAt = Date.now();
let followedAt = 0;
let wholeAt = 0;
const pollInTurn = oneAtATime(poll);

export function startPolling() {
  for (const type of ["pointerdown", "keydown", "wheel"]) addEventListener(type, touched, { passive: true });
  addEventListener("online", () => document.hidden || refresh());
  document.addEventListener("visibilitychange", () => {
    clearTimeout(timer);
    if (document.hidden) return;
    touchedAt = Date.now();
    refresh({ whole: true });
  });
  refresh();
}

/** Polls now, or after the poll that is under way. */
export function refresh({ whole = false } = {}) {
  if (whole) wholeAt = 0;
  return pollInTurn();
}

/** Calls `look` in each poll for as long as it answers true, and polls quickly for a while. */
export function follow(look) {
  followers.add(look);
  followedAt = Date.now();
  schedule();
}

async function poll() {
  clearTimeout(timer);
  const whole = Date.now() - wholeAt >= WHOLE_EVERY_MS;
  if (whole) wholeAt = Date.now();
  try {
    const arrived = await load(whole);
    await Promise.all([...followers].map(lookAgain));
    tidyInbox();
    state.trouble = null;
    if (arrived.length) dispatchEvent(new CustomEvent("signals", { detail: arrived }));
  } catch (error) {
    state.trouble = error.message;
    wholeAt = 0;
  }
  schedule();
  changed();
}

async function lookAgain(look) {
  const again = await look().catch((error) => error.status !== 404);
  if (!again) followers.delete(look);
}

function touched() {
  const wasIdle = isIdle();
  touchedAt = Date.now();
  if (wasIdle) refresh();
}

const isIdle = () => Date.now() - touchedAt > ACTIVE_FOR_MS;

function schedule() {
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(refresh, pause());
}

function pause() {
  if (state.trouble) return isIdle() ? IDLE_MS : ACTIVE_MS;
  if (followers.size && Date.now() - followedAt < AWAITING_FOR_MS) return AWAITING_MS;
  const [least, most] = isIdle() ? [ACTIVE_MS, IDLE_MS] : [AWAITING_MS, ACTIVE_MS];
  return Math.min(most, Math.max(least, untilNextDue() + AWAITING_MS));
}

function untilNextDue() {
  const waits = (state.liveTasks ?? []).map((task) => Date.parse(task.next_run_at) - now()).filter((ms) => ms > 0);
  return clockAgrees() ? Math.min(...waits) : Infinity;
}
