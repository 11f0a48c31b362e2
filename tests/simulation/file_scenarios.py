"""PUT by name."""

from functools import partial

from tests.simulation.scenarios import scenario
from tests.simulation.user import WantedTask, instant


@scenario(reminder=[1])
def one_shot_put_before_and_after_it_fires(user):
    fields = {"reminder": "Stand up", "type": "once", "value": instant(user.simulation.now + 300)}
    put = partial(user.send, method="PUT", path="tasks/stand-up", fields=fields)
    user.wanted_tasks.append(WantedTask("Stand up", put("create")))
    # The later ones come while a create would still accept that time, and run it.
    for seconds in (100, 301, 400):
        user.simulation.later(seconds, partial(put, "put"))
    user.wait(user.wanted_tasks[0].created)
