// The server's clock, and times as the session's zone has them.

export const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const WEEKDAYS = "Sun Mon Tue Wed Thu Fri Sat".split(" ");
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
export const browserZone = ownZone === "Etc/Unknown" ? undefined : ownZone;

let serverTime = 0;
let readAt = 0;

export function setClock(instant) {
  serverTime = Date.parse(instant);
  readAt = Date.now();
}

/** A server that disagrees with this device may have a stopped clock, so its time is read and never calculated. */
export const clockAgrees = () => Math.abs(serverTime - readAt) < MINUTE;
export const now = () => serverTime + (clockAgrees() ? Date.now() - readAt : 0);

const wallFormat = (timeZone) =>
  new Intl.DateTimeFormat("en-GB", { timeZone, dateStyle: "short", timeStyle: "medium", hourCycle: "h23" });

let zone = "UTC";
let format = wallFormat(zone);

export const shownZone = () => zone;

export function setZone(name) {
  try {
    [format, zone] = [wallFormat(name), name];
  } catch {
    setZone("UTC"); // the browser does not know that zone, and the header says which is shown
  }
}

/** A date whose UTC fields read as the zone's clocks do at that instant. */
function wall(instant, inZone = format) {
  const [day, month, year, ...time] = inZone.format(new Date(instant)).match(/\d+/g).map(Number);
  return new Date(Date.UTC(year, month - 1, day, ...time));
}

/** "2027-04-05T15:00", for a datetime-local input. */
export const toLocalInput = (instant, timeZone) => wall(instant, wallFormat(timeZone)).toISOString().slice(0, 16);

/** Two names for one zone, such as Asia/Kolkata and Asia/Calcutta, count as the same. */
export const isBrowserZone = () =>
  !browserZone || format.resolvedOptions().timeZone === wallFormat(browserZone).resolvedOptions().timeZone;

let today = {};

/** Formatting is slow, and the week asks for this thousands of times. */
function midnight() {
  const of = `${zone} ${Math.floor(now() / MINUTE)}`;
  if (today.of !== of) today = { of, start: Math.floor(wall(now()) / DAY) * DAY };
  return today.start;
}

/** Days from the start of today, by the wall clock: noon tomorrow is 1.5. */
export const daysIn = (instant) => (wall(instant) - midnight()) / DAY;

export function dayAhead(days) {
  const day = new Date(midnight() + days * DAY);
  return {
    iso: day.toISOString().slice(0, 10),
    weekday: WEEKDAYS[day.getUTCDay()],
    date: day.getUTCDate(),
    month: MONTHS[day.getUTCMonth()],
    weekend: day.getUTCDay() % 6 === 0,
  };
}

export function timeOfDay(instant, seconds = wall(instant).getUTCSeconds() > 0) {
  return wall(instant)
    .toISOString()
    .slice(11, seconds ? 19 : 16);
}

export function dateOf(instant, timeZone) {
  const day = wall(instant, timeZone && wallFormat(timeZone));
  const year = day.getUTCFullYear() === wall(now()).getUTCFullYear() ? "" : ` ${day.getUTCFullYear()}`;
  return `${WEEKDAYS[day.getUTCDay()]} ${day.getUTCDate()} ${MONTHS[day.getUTCMonth()]}${year}`;
}

/** "Today 09:00", "Fri 15 Jan 17:30". */
export function local(instant, seconds = false) {
  const near = ["Yesterday", "Today", "Tomorrow"][Math.floor(daysIn(instant)) + 1];
  return `${near ?? dateOf(instant)} ${timeOfDay(instant, seconds)}`;
}

/** "in 3 h", "5 min ago". */
export function relative(instant) {
  const ahead = Date.parse(instant) - now();
  if (Math.abs(ahead) < MINUTE) return ahead > 0 ? "in under a minute" : "just now";
  return ahead > 0 ? `in ${duration(ahead)}` : `${duration(-ahead)} ago`;
}

export function duration(ms) {
  if (ms < 1000) return "under 1 s";
  if (ms < MINUTE) return `${Math.round(ms / 1000)} s`;
  if (Math.round(ms / MINUTE) < 60) return `${Math.round(ms / MINUTE)} min`;
  return ms < 2 * DAY ? `${Math.round(ms / HOUR)} h` : `${Math.round(ms / DAY)} days`;
}
