"""The inbox."""

from typing import Literal

from pydantic import Field

from tickler import limits
from tickler.actions import signal_answers
from tickler.errors import Invalid
from tickler.records.signal import Answer, Signal
from tickler.requests import Fields, Short
from tickler.schedules import parse_duration
from tickler.views.signal import SignalView
from tickler_api.paging import Page, Paging, page_of, read_list
from tickler_api.routing import ApiCall, S, route

SIGNAL = f"{S}/signals/{{signal_id}}"


class SignalsQuery(Paging):
    status: Literal["all", "open", "done", "dismissed"] = "all"


class AnswerFields(Fields):
    answer: Answer
    snooze: Short | None = Field(None, description="With `not_now`: a duration, after which it is raised again.")


def shown(call: ApiCall, signal: Signal) -> SignalView:
    return SignalView.of(signal, signal_answers.load_deliveries(call.services, [signal])[signal.id])


@route("GET", f"{S}/signals")
def list_signals(call: ApiCall, query: SignalsQuery) -> Page[SignalView]:
    """The inbox. To follow it, read the newest again and skip the ids already seen."""
    name = call.caller().session_ref.list_name("signals")
    found = read_list(call.services.store, Signal, name, query, lambda it: query.status in ("all", it.status))
    deliveries = signal_answers.load_deliveries(call.services, found[0])
    return page_of(found, lambda signal: SignalView.of(signal, deliveries[signal.id]))


@route("GET", SIGNAL)
def get_signal(call: ApiCall, signal_id: str) -> SignalView:
    """A signal, with the state of its deliveries."""
    return shown(call, signal_answers.find_signal(call.caller(), signal_id))


@route("POST", f"{SIGNAL}/answer")
def answer_signal(call: ApiCall, signal_id: str, body: AnswerFields) -> SignalView:
    """Answer a signal. "Do it" calls its skill, once."""
    snooze = None if body.snooze is None else parse_duration(body.snooze, field="snooze")
    if snooze and snooze > limits.LONGEST_GAP:
        raise Invalid("out_of_range", "snooze is over the limit of 10 years.")
    return shown(call, signal_answers.answer_signal(call.caller(), signal_id, body.answer, snooze))


@route("POST", f"{SIGNAL}/resend")
def resend_signal(call: ApiCall, signal_id: str) -> SignalView:
    """Send a signal to the channels that do not have it, or to all if all have."""
    return shown(call, signal_answers.resend_signal(call.caller(), signal_id))
