import pytest


@pytest.mark.parametrize(("permissions", "command_zone"), [((), "UTC"), (("commands",), "Asia/Kathmandu")])
def test_only_a_key_with_commands_moves_a_command_to_a_new_zone(api, commands, permissions, command_zone):
    command, reminder = (api.create(when="every day at 9am", **{job: "true"}) for job in ("command", "reminder"))
    api.with_key(*permissions).patch(timezone="Asia/Kathmandu", move_tasks=True).ok
    assert (api.task(command)["timezone"], api.task(reminder)["timezone"]) == (command_zone, "Asia/Kathmandu")
