"""Dialogues, in which a message that is sent again must act once."""

from datetime import datetime

from tests.simulation.scenarios import scenario
from tests.simulation.user import instant


def say(user, text):
    answer = user.wait(user.send("say", "POST", "messages", {"text": text, "interactive": True}))
    return answer["results"][0]


def moved_once_and_brought_back(user):
    made = next(request.json for request in user.requests if request.fields["text"] == "in 20 minutes")
    first = made["results"][0]["task"]["next_run_at"]
    due = [run["due_at"] for run in user.simulation.table.stored("run").values()]
    wanted = instant(datetime.fromisoformat(first).timestamp() + 300)
    return [] if due == [wanted] else [("lost", f"runs due at {due}, and not once at {wanted}")]


@scenario(reminder=[1], check=moved_once_and_brought_back)
def dialogue(user):
    assert say(user, "Remind me to drink")["error"]["code"] == "needs_time"
    for text in ("in 20 minutes", "push it back 5 minutes", "cancel that", "undo"):
        assert say(user, text)["ok"], text
