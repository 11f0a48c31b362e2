"""The prompt of `chat` and `serve`: sentences go to the session, and a few words answer its signals."""

import threading
from collections.abc import Iterable
from itertools import islice

from tickler_cli.client.errors import CliError, usage_error
from tickler_cli.client.session import CliSession
from tickler_cli.commands.context import load_times, print_error
from tickler_cli.commands.dialogue import Dialogue
from tickler_cli.commands.runs import print_run_result, wait_for_run
from tickler_cli.terminal.screen import Screen, shorten
from tickler_cli.terminal.signals import awaits_answer, describe_answer, short_id, show_signal
from tickler_cli.terminal.tasks import print_tasks
from tickler_cli.terminal.times import Times
from tickler_client import Signal, TicklerError

COMMANDS = {
    "/do": ("/do [ID]", 'Answer "Do it". The id is needed only if several signals are waiting.'),
    "/not-now": ("/not-now [ID]", 'Answer "Not now".'),
    "/snooze": ("/snooze 10m [ID]", "Have it raised again later. This works for any signal."),
    "/list": ("/list", "List the live tasks."),
    "/help": ("/help", "Show this."),
    "/quit": ("/quit", "Leave, as Ctrl-C and Ctrl-D do."),
}
EXAMPLES = (
    "Remind me in 10 seconds to stretch",
    "Every weekday at 8am, summarise the open alerts",
    "Move the alerts summary to 9am",
    "What do I have tomorrow?",
    "Stop reminding me to stretch",
    "Undo",
)
PLAIN_ANSWERS = {"do it": "/do", "not now": "/not-now"}
# How far back the inbox is read for signals that still await an answer.
MAX_RECALLED = 100


class ChatPrompt:
    def __init__(self, session: CliSession, screen: Screen, *, interactive: bool = True) -> None:
        self._dialogue = Dialogue(session, screen, interactive=interactive)
        self._session = session
        self._screen = screen
        self._lock = threading.Lock()
        self._awaited: set[str] = set()
        """Chat turns whose answer is printed from the run, and so not again from its signal."""
        self._offers: list[str] = []
        self._latest: str | None = None
        self._just_offered = False
        """Nothing has been said since an offer. Otherwise "do it" may be meant for the model."""

    def show_pending(self) -> list[Signal]:
        """Show the signals that were already waiting for an answer."""
        waiting = list(filter(awaits_answer, islice(self._session.items("signals", status="open"), MAX_RECALLED)))
        for signal in reversed(waiting):
            self.show(signal, load_times(self._session))
        return waiting

    def show(self, signal: Signal, times: Times) -> None:
        with self._lock:
            if signal["run_id"] in self._awaited or signal["id"] in self._offers:
                return
            hint = None
            if signal["session"] == self._session.name:
                self._latest = signal["id"]
                self._just_offered = awaits_answer(signal) or (self._just_offered and signal["kind"] != "reply")
                if awaits_answer(signal):
                    self._offers.append(signal["id"])
                    name = f" {short_id(signal)}" if len(self._offers) > 1 else ""
                    hint = f"Type /do{name}, /not-now{name} or /snooze 10m{name}"
            self._screen.event(signal)
            show_signal(self._screen, signal, times, hint)

    def run(self, lines: Iterable[str]) -> bool:
        """Whether every line was carried out."""
        all_ok = True
        for line in filter(None, map(str.strip, lines)):
            if line.lower() in ("/quit", "/exit", "quit", "exit"):
                break
            try:
                all_ok &= self._handle_line(line)
            except TicklerError as error:
                self._screen.event({"code": error.code, "detail": error.detail} | error.extra)
                print_error(self._screen, error)
                all_ok = False
        return all_ok

    def _handle_line(self, line: str) -> bool:
        spoken = PLAIN_ANSWERS.get(line.lower().rstrip(".!")) if self._just_offered else None
        match (spoken or line).lower().split():
            case ["/do", *written] if len(written) <= 2:
                self._answer([word for word in written if word != "it"], "do_it")
            case ["/not-now", *written] if len(written) <= 1:
                self._answer(written, "not_now")
            case ["/snooze", duration, *written] if len(written) <= 1:
                self._answer(written, "not_now", duration)
            case ["/list"]:
                self._list()
            case ["/help" | "help" | "?"]:
                self._screen.line("Type a sentence, such as:")
                self._screen.line("\n".join(EXAMPLES), indent=2)
                self._screen.facts(list(COMMANDS.values()))
            case [word, *_] if word in COMMANDS:
                raise usage_error(f"Write it as {COMMANDS[word][0]}.")
            case _:
                return self._say(line)
        return True

    def _say(self, text: str) -> bool:
        with self._lock:
            self._just_offered = False
            answer = self._dialogue.send(text)
            if "run_id" not in answer:
                self._screen.event(answer)
                return self._dialogue.print_answer(answer)
            self._awaited.add(answer["run_id"])
        try:
            ended = wait_for_run(self._session, self._screen, answer["run_id"])
        except KeyboardInterrupt:
            self._awaited.discard(answer["run_id"])
            self._screen.note(("Stopped waiting. The answer will arrive as a signal.", "dim"))
            return False
        self._screen.event(ended)
        return print_run_result(self._screen, ended)

    def _answer(self, written: list[str], answer: str, snooze: str | None = None) -> None:
        signal_id = (
            self._session.resolve_signal(written[0]) if written else self._choose_signal(snoozing=snooze is not None)
        )
        signal = self._session.post(f"signals/{signal_id}/answer", answer=answer, snooze=snooze)
        with self._lock:
            self._offers = [each for each in self._offers if each != signal_id]
            self._just_offered = False
        self._screen.event(signal)
        self._screen.line(describe_answer(signal, load_times(self._session)))

    def _choose_signal(self, *, snoozing: bool) -> str:
        """Only a signal that was shown here, so that nothing is approved unseen."""
        if snoozing and self._latest and self._latest not in self._offers:
            return self._latest
        offers = [self._session.get(f"signals/{each}") for each in self._offers]
        waiting = [signal for signal in offers if awaits_answer(signal)]
        if len(waiting) > 1:
            detail = f"{len(waiting)} signals are waiting. Add the id of one, or its start."
            raise CliError(
                "ambiguous", detail, candidates=[f"{short_id(it)}  {shorten(it['text'], 60)}" for it in waiting]
            )
        if not waiting:
            raise CliError("not_found", "No signal is waiting for an answer.")
        return str(waiting[0]["id"])

    def _list(self) -> None:
        self._screen.event(tasks := list(self._session.items("tasks")))
        if tasks:
            print_tasks(self._screen, tasks, load_times(self._session))
        else:
            self._screen.line("Nothing is scheduled.")
