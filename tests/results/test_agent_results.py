"""`notify` and `memory` for a prompt that the user's own agent runs."""


def test_the_agent_is_given_the_last_result_and_told_when_to_say_nothing(world, api):
    api.create(prompt="Check.", when="every hour", model="external", notify="changes", memory=True)
    to_tell = []
    for text in ("<think>Hm.</think>Green.", "Green.", "**[SILENT]**", "Red."):
        world.advance("1h")
        due = api.signals()[-1]
        to_tell.append(api.post("replies", run_id=due["run_id"], text=text).ok["text"])
    assert (to_tell, "Green." in due["text"]) == (["Green.", "", "", "Red."], True)
