// Reads signals from the server into the inbox.

import { get } from "./api.js";
import {
  ROWS,
  appendSignals,
  arrangeInbox,
  countOpen,
  holdSignals,
  inbox,
  isOpen,
  placedIds,
  rowKey,
  signalById,
  startReading,
  visibleRows,
} from "./inbox-list.js";
import { parseSignals } from "./markdown.js";
import { oneAtATime } from "./one-at-a-time.js";
import { FILTERS, URGENT_KINDS } from "./signal-kinds.js";
import { changed, isUnfinished, state } from "./state.js";

// Each poll reads this many signals, of any status: asking for the open ones can make the server read a thousand.
const NEWEST = 10;
const PAGE = 100;
// The most pages that are read for one list without being asked for more.
const MOST_PAGES = 5;

/** The server's lists that the view is made of, one for each kind: how far each has been read. */
let lists = null;
let newest = null;

export const hasOlder = () => !!lists?.some((list) => list.next);

/** Returns the signals that have arrived since the last poll. */
export async function pollInbox(whole) {
  const keep = startReading();
  const page = await get(`signals?limit=${NEWEST}`);
  const before = newest;
  const arrived = before ? page.items.filter((signal) => !before.some((each) => each.id === signal.id)) : [];
  const outline = (signals) =>
    JSON.stringify(signals?.map(({ id, status, snoozed_until }) => [id, status, snoozed_until]));
  const hasGap = page.next && arrived.length === page.items.length;
  await parseSignals(arrived);
  keep(page.items);
  if (inbox.rows) holdSignals(arrived.map((signal) => signal.id));
  await Promise.all([(whole || outline(page.items) !== outline(before)) && loadSummary(), loadCalls(whole)]);
  if (!inbox.rows) await loadView();
  else if (whole || hasGap) await Promise.all(lists.map((list) => readAgain(list, before?.[0]?.fired_at ?? "")));
  newest = page.items;
  return arrived;
}

const loadSummary = oneAtATime(async () => {
  const keep = startReading();
  state.summary = await get("inbox");
  keep(state.summary.repeating);
});

/** Skill calls that are still being tried, so that the inbox never says "all caught up" over one. */
async function loadCalls(whole) {
  const known = [...state.calls.values()].filter(isUnfinished).map((run) => get(`runs/${run.id}`));
  const runs = await Promise.all([
    ...known,
    whole ? get("runs?status=retrying&limit=5").then((page) => page.items) : [],
  ]);
  for (const run of runs.flat()) if (run.skill) state.calls.set(run.id, run);
}

export async function changeView(view) {
  Object.assign(inbox, view, { rows: null, limit: ROWS });
  inbox.waiting.clear();
  changed();
  await loadView();
  changed();
}

async function loadView() {
  const { status } = inbox;
  const toList = (kind) => ({ status, kind, pages: 0, next: null });
  const mine = (lists = (FILTERS[inbox.filter].kinds ?? ["all"]).map(toList));
  const found = (await Promise.all(mine.map(readNextPage))).flat();
  // An old failure must not hide behind pages of newer results.
  const isIncomplete = (kind) => found.filter((signal) => signal.kind === kind).length < countOpen([kind]);
  const urgent = status === "open" && mine[0].kind === "all" && mine[0].next ? URGENT_KINDS.filter(isIncomplete) : [];
  found.push(...(await Promise.all(urgent.map(toList).map(readNextPage))).flat());
  if (mine !== lists) return;
  appendSignals(found.map((signal) => signal.id));
  arrangeInbox();
  await fillInbox();
}

/** Reads older signals until the list is full. */
export const fillInbox = oneAtATime(async () => {
  const mine = lists;
  // The open ones are read ahead, so that a group's count and its Done cover all of its repeats.
  const wantsMore = () =>
    visibleRows().room || (inbox.status === "open" && mine.some((list) => list.next && list.pages < MOST_PAGES));
  for (let read = 0; read < MOST_PAGES && inbox.rows && hasOlder() && wantsMore(); read++) {
    const pages = await Promise.all(mine.filter((list) => list.next).map(readNextPage));
    if (mine !== lists) return;
    appendSignals(pages.flat().map((signal) => signal.id));
  }
});

async function readNextPage(list) {
  const keep = startReading();
  const cursor = list.next ? `&cursor=${encodeURIComponent(list.next)}` : "";
  const { items, next } = await get(`signals?status=${list.status}&kind=${list.kind}&limit=${PAGE}${cursor}`);
  // Parsed before they are shown, or a row would change its height. The earlier ones of a group are parsed when it opens.
  await parseSignals([...Map.groupBy(items, rowKey).values()].map(([first]) => first));
  keep(items);
  Object.assign(list, { next, pages: list.pages + 1 });
  return items;
}

/** Finds what a poll would miss: a burst of new signals, and older ones that were answered elsewhere. */
async function readAgain(list, newestKnown) {
  const keep = startReading();
  const again = { ...list, pages: 0, next: null };
  const found = [];
  do found.push(...(await readNextPage(again)));
  while (again.next && again.pages < list.pages);
  if (!lists.includes(list) || !inbox.rows) return;

  const ids = new Set(found.map((signal) => signal.id));
  const wasCovered = ({ kind, fired_at }) =>
    [kind, "all"].includes(list.kind) && (!again.next || fired_at > found.at(-1)?.fired_at);
  const gone = placedIds()
    .map(signalById)
    .filter((signal) => isOpen(signal) && !ids.has(signal.id) && wasCovered(signal));
  keep(gone.map((signal) => ({ ...signal, status: "done", elsewhere: true })));
  holdSignals(found.filter((signal) => signal.fired_at > newestKnown).map((signal) => signal.id));
  appendSignals(ids);
  list.next = again.next;
}

/** After the user has answered some: true counts, and more rows if the list is running out. */
export const afterAnswers = oneAtATime(async () => {
  changed();
  await Promise.all([loadSummary(), fillInbox()]);
  changed();
});
