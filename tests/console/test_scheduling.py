"""The box for a sentence, in a browser."""

from playwright.sync_api import expect

from tests.harness import block


def say(console, text):
    """Only as far as its reading."""
    console.box.fill(text)
    console.enter()


def test_questions_have_buttons_and_nothing_is_done_before_it_is_shown(console, world, api):
    console.open()
    expect(console.tasks).to_contain_text("Nothing is scheduled")

    console.page.keyboard.press("/")
    console.page.keyboard.insert_text("Remind me at 5 o\u2019clock to feed the cat")
    console.enter()
    expect(console.reading.get_by_role("button")).to_have_text(["At 5pm", "At 5am"])
    say(console, "Remind me tomorrow to call Mum at 5")
    console.press("Tomorrow at 5pm")
    expect(console.reading).to_contain_text("Reminder: call Mum")
    expect(console.reading.locator("li")).to_have_text(["Tomorrow 17:00 · in 25 h"])
    assert api.items("tasks") == []
    console.enter()
    expect(console.tasks).to_contain_text("call Mum")
    expect(console.reading).not_to_contain_text("task-")
    (task,) = api.items("tasks")
    assert (task["timezone"], task["next_run_at"]) == ("Asia/Tokyo", "2027-01-12T08:00:00Z")

    say(console, "Remind me to buy milk")
    expect(console.reading).to_contain_text("When should I remind you?")
    console.enter()
    expect(console.box).to_have_value("")
    say(console, "at 4:30pm")
    expect(console.reading).to_contain_text("Today 16:30")
    console.enter()
    expect(console.tasks).to_contain_text("buy milk")
    console.press("Undo")
    expect(console.tasks).not_to_contain_text("buy milk")

    say(console, "Remind me at 4:05pm to stretch")
    expect(console.reading).to_contain_text("Today 16:05")
    world.advance("6m")
    console.enter()
    expect(console.reading).to_contain_text("the time that was shown has passed")
    expect(console.reading).to_contain_text("Tomorrow 16:05")
    assert len(api.items("tasks")) == 1
    console.enter()
    expect(console.tasks).to_contain_text("stretch")

    say(console, "Cancel all my reminders")
    expect(console.button("Cancel 2 reminders")).to_be_visible()
    assert len(api.items("tasks")) == 2
    console.press("Cancel 2 reminders")
    expect(console.tasks).to_contain_text("Nothing is scheduled")


def test_a_chat_turn_shows_its_reply_and_what_it_scheduled(console, world, model):
    model.add("Of **course**.\n" + block(action="create", reminder="Buy milk", when="tomorrow 9am"))
    console.open()

    say(console, "we are out of milk")
    expect(console.reading).to_contain_text("Thinking")
    world.settle()
    console.show_tab()

    expect(console.reading.locator("strong")).to_have_text("course")
    expect(console.tasks).to_contain_text("Buy milk")
