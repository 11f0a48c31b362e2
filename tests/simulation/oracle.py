"""Which due times may have a run, and which must, worked out from the user's requests alone.

It uses nothing of Tickler's. A request took effect at some moment between its sending and its answer, so a time that
falls in between may run but need not.
"""

from dataclasses import dataclass
from datetime import datetime

from tests.simulation.ledger import Moment
from tests.simulation.user import NEVER

# A pause, a move or a cancel drops a time that has come but is not yet claimed. After this long in an open session,
# no run of bad luck is an excuse.
GRACE = 600


def second(text):
    return int(datetime.fromisoformat(text).timestamp())


@dataclass
class Stretch:
    """A task is active on one schedule from the request `began` until the request `ended`."""

    schedule: dict
    began: object
    ended: object = None

    def times(self, horizon):
        """All that may run."""
        kind, value = self.schedule["type"], self.schedule["value"]
        if kind == "once":
            return [second(value)]
        start = int(self.began.sent.second) + 1
        end = int(min(horizon, self.ended.answered.second if self.ended else horizon))
        if "until" in self.schedule:
            end = min(end, second(self.schedule["until"]))
        if kind == "cron":  # "*/N * * * *", with an N that divides every zone's offset
            first, gap = 0, 60 * int(value.split()[0].removeprefix("*/"))
        else:
            first, gap = second(self.schedule["start_at"]), int(value.removesuffix("s"))
        return list(range(max(first, start + (first - start) % gap), end + 1, gap))


class Oracle:
    def __init__(self, user, horizon):
        self._user, self.horizon = user, horizon

    def deletion(self, wanted):
        """The request that may have erased it."""
        deletes = self._asked(wanted.created.session, "delete")
        return next((each for each in deletes if each.answered > wanted.created.sent), None)

    def in_doubt(self, wanted):
        """Made while its session was being deleted, so it may be in the old life, the new one or both."""
        deletion = self.deletion(wanted)
        return deletion is not None and deletion.sent < wanted.created.answered

    def stretches(self, wanted):
        schedule, found = wanted.created.fields, []
        deletion = self.deletion(wanted)
        current = Stretch(schedule, wanted.created)
        # A timed pause's end is noted when it comes, which may be after a new pause in the same second.
        for change in sorted(wanted.changes, key=lambda each: each.sent):
            # Refused only when repeated, it may have taken effect the first time.
            if not (change.ok or (change.tries > 1 and change.action in ("move", "resume"))):
                continue
            if change.action == "move":
                if all(schedule.get(name) == value for name, value in change.fields.items()):
                    continue  # it changes nothing, so what was owed still is
                schedule = change.fields
            if current and change.action in ("move", "pause", "cancel"):
                current.ended = change
                found.append(current)
                current = Stretch(schedule, change) if change.action == "move" else None
            elif not current and change.action == "resume":
                current = Stretch(schedule, change)
        found += [current] if current else []
        if deletion:
            for each in found:
                if each.ended is None or deletion.sent < each.ended.sent:
                    each.ended = _Either(deletion.sent, each.ended.answered if each.ended else NEVER)
        return found

    def owed(self, wanted, stretch):
        """The times that must have a run, or be counted in a later run's `missed`."""
        if not stretch.began.ok or self.in_doubt(wanted):
            return []
        since = stretch.began.answered.second
        until = min(self.horizon, stretch.ended.sent.second if stretch.ended else self.horizon)
        latest = self._latest_owed(wanted.created.session, since, until)
        once = stretch.schedule["type"] == "once"
        return [each for each in stretch.times(self.horizon) if each <= latest and (once or each > since)]

    def owes_repeat(self, wanted, time, *, until_answered):
        """Whether a snooze or a nag that was set for that time must have raised its signal again."""
        session = wanted.created.session
        ends = [each for each in wanted.changes if each.action == "cancel"]
        ends += self._asked(session, "cancel all", *["done"] * until_answered)
        ends += filter(None, [self.deletion(wanted)])
        ends = [each.sent.second for each in ends if each.answered > wanted.created.sent]
        return time <= self._latest_owed(session, time, min([self.horizon, *ends]))

    def paused(self, wanted):
        """The periods in which it was certainly paused or cancelled."""
        for at, change in enumerate(wanted.changes):
            if change.ok and change.action in ("pause", "cancel"):
                resumes = (each.sent for each in wanted.changes[at:] if each.action == "resume")
                yield change.answered, next(resumes, NEVER) if change.action == "pause" else NEVER

    def closed(self, session):
        """The periods in which it was certainly closed, and no invocation from before was still alive."""
        requests = self._asked(session, "close", "open", "delete")
        for at, request in enumerate(requests):
            if request.action == "close" and request.ok:
                opens = (each.sent for each in requests[at:] if each.action != "close")
                yield Moment(request.answered.second + 61), next(opens, NEVER)

    def _latest_owed(self, session, since, until):
        spells = [(max(start, since), min(end, until)) for start, end in self._open(session)]
        return max((end - GRACE for start, end in spells if end - start >= GRACE), default=0)

    def _open(self, session):
        """The periods, in seconds, in which it was certainly open."""
        start, end = 0, NEVER.second
        for request in self._asked(session, "close", "open", "delete"):
            yield start, min(end, request.sent.second)
            start = NEVER.second if request.action == "close" else request.answered.second
            ttl = request.fields.get("ttl")
            end = request.sent.second + int(ttl.removesuffix("s")) if ttl else NEVER.second
        yield start, end

    def _asked(self, session, *actions):
        return [each for each in self._user.requests if each.session == session and each.action in actions]


@dataclass(frozen=True)
class _Either:
    sent: Moment
    answered: Moment
