"""A scene for test_roles.py: the courier carries out what is said in a chat, so it needs much of what the api does."""

from tests.channels.phone import Phone
from tests.channels.telegram_server import TelegramServer
from tests.harness import writing
from tickler.actions.channels.bots import load_bots


def talking_in_a_chat(world, api, receiver, outside, **_):
    server = TelegramServer(world.clock.seconds)
    receiver.default, outside.exit_code = server.handle, None
    assert api.put("/v1/bots/bot", **server.bot_fields(receiver.url)).ok
    (bot,) = load_bots(world.services, world.session_ref.tenant)
    server.webhook = {"secret_token": bot.settings["webhook_secret"]}
    phone = Phone(world, server, True, server.ME, server.ME)
    phone.pair(permissions=["commands"])

    raced = world.once(
        writing("task", by="Courier"), lambda: api.say("remind me on 1 March at 9am to race"), after=True
    )
    phone.say("remind me on 1 March at 9am to race")
    assert not raced

    command = api.create(command="sleep 900", when="in 2 days")
    phone.say(f"run {command} now")
    phone.say("cancel all tasks")
    phone.say("yes")
    assert api.task(command)["status"] == "cancelled"
    phone.say("done")
    phone.say("/unpair")
    assert api.items("channels") == []
