"""A session with a week of use behind it."""

from tests.model_server import Error, Reply

BRIEFING = """## Three pull requests are waiting on you

The oldest has been open for **two days**, and blocks the [2.4 release](https://example.com/releases/2.4).

| Pull request | Author | Waiting | Lines |
|---|---|---|--:|
| [#482](https://example.com/482) Retry uploads on a 503 | Storage team | 2 days | 214 |
| [#479](https://example.com/479) Drop the legacy export | Platform team | 1 day | 1,032 |
| [#476](https://example.com/476) Upgrade to Postgres 17 | Data team | 5 hours | 48 |

### Suggested order

1. Review #482 first, since `upload_part` is on the release's path.
2. Leave #479 for the afternoon.

> CI is green on all three.
"""


def fill_session(world, api, model, receiver):
    """Every kind of row: a briefing, a failure, an approval, repeats, a snooze, a watch and a paused task."""
    api.patch(timezone="Asia/Tokyo")
    api.put("/v1/skills/deploy", description="Deploys.", url=receiver.url)
    api.put("channels/team", type="webhook", url=receiver.url, kinds=["result"])
    model.default = Reply(BRIEFING, input_tokens=4200, output_tokens=900)
    model.add(Error(403, "This key has expired"))
    api.create(prompt="Summarise last week's incidents", when="every Monday at 4:30pm", retries=0)
    api.create(prompt="List the pull requests waiting on me", when="weekdays at 5pm", name="reviews", memory=True)
    api.create(reminder="Stand up and stretch", when="every 8 hours")
    api.create(reminder="The price has changed", when="every day at noon", watch={"url": receiver.url})
    api.create(reminder="Send the timesheet", when="every Friday at 4pm", nag="10m")
    api.post(f"tasks/{api.create(reminder='Water the plants', when='every 3 days')}/pause", until="next Monday")
    api.create(reminder="Call the dentist", when="in 25 hours")
    release = {"skill": "deploy", "input": {"service": "api", "version": "2.4.0"}}
    api.create(reminder="Release 2.4 passed staging. Ship it?", when="in 25 hours", on_fire=release)
    world.advance("1510m")
    dentist = next(signal for signal in api.signals() if "dentist" in signal["text"])
    api.post(f"signals/{dentist['id']}/answer", answer="not_now", snooze="1d")
