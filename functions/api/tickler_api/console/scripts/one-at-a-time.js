// Keeps reads of the same thing in order, so that an older answer never overwrites a newer one.

/** Calls that come while `work` is running share one more run after it. */
export function oneAtATime(work) {
  let latest = Promise.resolve();
  let queued = null;
  const start = () => {
    queued = null;
    return work();
  };
  return () => (queued ??= latest = latest.then(start, start));
}
