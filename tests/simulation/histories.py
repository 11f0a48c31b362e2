"""Random histories: a user who keeps changing their mind, under random faults. A seed always gives the same one."""

from itertools import product
from random import Random

from tests.simulation.faults import RandomFaults, TimerStall
from tests.simulation.oracle import GRACE
from tests.simulation.promises import check
from tests.simulation.scenarios import add_channel, add_skill
from tests.simulation.simulation import Simulation
from tests.simulation.user import User, instant

SESSIONS = ("main", "other")
# Their offsets are whole quarters of an hour, so a move leaves the times of "*/3", "*/5" and "*/15" as they were.
ZONES = ("UTC", "Asia/Kolkata", "Asia/Kathmandu", "America/New_York")
MOST_LIVE = 5
CALLS_TO_FIRE = 10
# Outlasts a lease, three retries and a resend of each.
RECOVERY = 3 * 3600
JOBS = (
    *[("reminder", "Stand up", {})] * 12,
    ("reminder", "Deploy?", {"on_fire": {"skill": "site.deploy"}}),
    ("prompt", "Check", {"context": "isolated"}),
    ("prompt", "A flaky job", {"overlap": "allow"}),
    ("prompt", "A broken job", {}),
    ("prompt", "A job with tools", {}),
    ("prompt", "A flaky job", {"model": "external"}),
    ("command", "./backup", {}),
)


def play(seed, moves=60, **options):
    """The simulation, and its verdict."""
    with Simulation(RandomFaults(Random(f"faults {seed}")), seed, **options) as simulation:
        history = _History(User(simulation), Random(f"user {seed}"))
        history.begin()
        for _ in range(moves):
            history.move()
        history.end()
    return simulation, check(history.user)


def overtake_the_timer(**options):
    """A verdict for each call that fires a reminder, and each change that the user could make just after it."""
    for calls, action in product(range(1, CALLS_TO_FIRE + 1), ("move", "pause", "cancel")):
        with Simulation(TimerStall(calls), **options) as simulation:
            history = _History(User(simulation), Random(calls))
            history.change_as_it_fires(action)
            history.end()
        yield check(history.user)


class _History:
    def __init__(self, user, random):
        self.user, self.simulation, self.random = user, user.simulation, random

    def begin(self):
        add_skill(self.user, "look.up", "allow")
        add_skill(self.user, "site.deploy", "ask")
        add_channel(self.user, self.random.choice(("sound", "flaky", "gone")), "other")

    def move(self):
        self._wait()
        session, live = self.random.choice(SESSIONS), self._live()
        coming = sum(wanted.created.status is None for wanted in self.user.wanted_tasks)
        if self.random.random() < 0.2:
            self._change_session(session)
        elif not live or self.random.random() < 0.6 * (1 - (len(live) + coming) / MOST_LIVE):
            kind, words, options = self.random.choice(JOBS)
            schedule = self._schedule(self.random.choice(("once", "interval", "interval", "cron")))
            self.user.create(kind, words, session=session, **schedule, **options)
        else:
            self._change_task(self.random.choice(live))

    def change_as_it_fires(self, action):
        due = self.simulation.now + 200
        wanted = self.user.create("reminder", "Stand up", type="interval", value="600s", start_at=instant(due))
        self.user.wait(wanted.created)
        self.simulation.run(due + 1 - self.simulation.now)
        self.user.change(wanted, action, **(self._schedule("interval") if action == "move" else {}))

    def end(self):
        """Open every session, leave time for all that is owed, and cancel what would go on for ever."""
        self.simulation.run(3600, until=lambda: all(each.status for each in self.user.requests))
        for session in SESSIONS:
            self.user.wait(self.user.change_session("open", session))
        self.simulation.run(GRACE)
        self.simulation.faults.over = True
        self.simulation.run(120)  # until every invocation that hangs has ended
        for wanted in self._live():
            self.user.change(wanted, "cancel")
        self.simulation.run(1)
        for session in SESSIONS:
            self.user.send("cancel all", "POST", "messages", {"text": "Cancel all my reminders"}, session=session)
        self.simulation.run(RECOVERY)

    def _wait(self):
        """Often until just before something is due, since that is where the races are."""
        now = self.simulation.now
        coming = sorted(at - now for at in self.simulation.table.wakes.values() if now < at < now + 600)
        if coming and self.random.random() < 0.5:
            self.simulation.run(self.random.choice(coming) - 1)
            if self.random.random() < 0.6:
                self.simulation.run(1, until=lambda second=self.simulation.now: self.simulation.now > second)
        elif seconds := self.random.choice((0, 0, 0, 1, 10, 60, 200, 700)):
            self.simulation.run(seconds)

    def _live(self):
        """Those that have not been seen to end."""
        return [
            wanted
            for wanted in self.user.wanted_tasks
            if wanted.id and not any(each.action == "cancel" or _says_ended(each) for each in wanted.changes)
        ]

    def _schedule(self, kind):
        soon = instant(self.simulation.now + self.random.choice((5, 30, 90, 300, 900)) + len(self.user.requests) % 5)
        if kind == "once":
            return {"type": kind, "value": soon, "timezone": "UTC"}
        if kind == "cron":
            return {"type": kind, "value": f"*/{self.random.choice((3, 5, 15))} * * * *"}
        return {"type": kind, "value": f"{self.random.choice((45, 90, 200, 330))}s", "start_at": soon}

    def _change_task(self, wanted):
        """A user waits for one answer before they change the same schedule again."""
        action = self.random.choice(("run", "run", "edit", "edit", "pause", "resume", "resume", "move", "cancel"))
        kind = wanted.created.fields["type"]
        if action == "edit":  # a bound that is never reached
            edit = {"timeout": "40m"} if kind == "once" else {"max_runs": self.random.randint(10_000, 20_000)}
            self.user.change(wanted, action, **edit)
        elif action == "run":
            self.user.change(wanted, action)
        elif all(each.status or each.action in ("run", "edit") for each in wanted.changes):
            self.user.change(wanted, action, **(self._schedule(kind) if action == "move" else {}))

    def _change_session(self, session):
        actions = ("close", "open", "travel", "delete")
        if any(each.session == session and each.action in actions and not each.status for each in self.user.requests):
            return
        action = self.random.choices(actions, (3, 7, 3, 1))[0]
        fields = {
            "open": self.random.choice(({}, {}, {"ttl": "90s"}, {"ttl": "900s"})),
            "travel": {"timezone": self.random.choice(ZONES), "move_tasks": True},
        }
        self.user.change_session(action, session, **fields.get(action, {}))


def _says_ended(request):
    return request.status == 404 or (request.json or {}).get("code") == "task_ended"
