"""Requests for work as people put them: with remarks, in several clauses, as wishes, or with no verb."""

import pytest

from tests.harness import World
from tests.language.test_dialogues import assert_refused
from tests.language.test_new_task_sentences import intent, reading, table

JOBS = """
Look for flats in York. Once a day at noon is fine | Look for flats in York | 01-13 12:00 / 01-14 12:00
How high is the river? Send me that on Fridays at 5pm | Tell me: How high is the river? | 01-15 17:00 / 01-22 17:00
the ferry page - check it every 6 hours for delays | check the ferry page for delays | 01-13 16:00 / 01-13 22:00
compare three kettles and have it ready by 6pm | compare three kettles | 01-13 18:00
look into solar panels and get back to me on Friday | look into solar panels | 01-15 09:00
draft the agenda by 8am tomorrow | draft the agenda | 01-14 08:00
Wind speed at the pier, Fridays 7pm, in knots | Give me: Wind speed at the pier, in knots | 01-15 19:00 / 01-22 19:00
shop stats mon and thurs 1pm | Give me: shop stats | 01-14 13:00 / 01-18 13:00
Kiln news, weekday mornings at 6:30 | Give me: Kiln news | 01-14 06:30 / 01-15 06:30
weekly digest of planning notices | give me a digest of planning notices | 01-20 09:00 / 01-27 09:00
give me hourly updates on the storm | give me updates on the storm | 01-13 11:00 / 01-13 12:00
A short recap every Sunday at 4pm would help a lot | Give me a short recap | 01-17 16:00 / 01-24 16:00
Friday afternoon I'd like a review of tents | Give me a review of tents | 01-15 15:00
I'm busy all day so tonight at 9 compare tents | I'm busy all day. Compare tents | 01-13 21:00
check the tide tables on Tuesdays and pick a slot | check the tide tables and pick a slot | 01-19 09:00 / 01-26 09:00
on the 1st and 15th list the unpaid bills | list the unpaid bills | 01-15 09:00 / 02-01 09:00
Jan 28, proofread the handbook | proofread the handbook | 01-28 09:00
every day at 7am, before I wake up, send me a poem | send me a poem | 01-14 07:00 / 01-15 07:00
look up fares for late May every Tuesday at 8pm | look up fares for late May | 01-19 20:00 / 01-26 20:00
check the price of 6x6 tiles, look daily at noon | check the price of 6x6 tiles | 01-13 12:00 / 01-14 12:00
reserch standing desks this afternoon | reserch standing desks | 01-13 15:00
see who sells it and send me their prices at 2pm | see who sells it and send me their prices | 01-13 14:00
translate our leaflet into Welsh tomorrow at 16:00 | translate our leaflet into Welsh | 01-14 16:00
tell me who won the match, tomorrow at 7am | tell me who won the match | 01-14 07:00
before class each weekday, say 8:10am, send me a poem | send me a poem | 01-14 08:10 / 01-15 08:10
cheapest petrol nearby, mon + fri 6am | Give me: cheapest petrol nearby | 01-15 06:00 / 01-18 06:00
I row Mondays, so on those days at 6am check the tide | I row Mondays. Check the tide | 01-18 06:00 / 01-25 06:00
daily at 8 check for outages | check for outages | 01-14 08:00 / 01-15 08:00
send me a poem daily at 6pm, just for this week | send me a poem | 01-13 18:00 / 01-14 18:00
Ski season! Send me the snow report daily at 7am | Ski season. Send me the snow report | 01-14 07:00 / 01-15 07:00
For the quiz, write ten questions on Fridays | For the quiz, write ten questions | 01-15 09:00 / 01-22 09:00
gold every 15 min, alert only if under 900 | Check gold, alert only if under 900 | 01-13 10:15 / 01-13 10:30
get back to me in 90 minutes with five names | give me five names | 01-13 11:30
on the 16th of every month review my bills, evening is best | review my bills | 01-16 18:00 / 02-16 18:00
send me a recipe daily at 4pm something quick | send me a recipe something quick | 01-13 16:00 / 01-14 16:00
from June 1 to June 30, check the pollen at 7am | check the pollen | 06-01 07:00 / 06-02 07:00
It shuts on Friday. At 6pm on Friday, count the votes | It shuts on Friday. Count the votes | 01-15 18:00
send me a poem every other day at 7pm, first one tomorrow | send me a poem | 01-14 19:00 / 01-16 19:00
check the kiln, morning and evening every day | check the kiln | 01-13 18:00 / 01-14 09:00
set up a Friday 4pm report on tin prices | give me a report on tin prices | 01-15 16:00 / 01-22 16:00
for the next 5 days, at 7pm, send me a sum to work through | send me a sum to work through | 01-13 19:00 / 01-14 19:00
one riddle a day, 12:30pm | Give me: one riddle | 01-13 12:30 / 01-14 12:30
Morning! Tomorrow evening, fact-check my essay | fact-check my essay | 01-14 18:00
see who owns it and send me what you find at 8pm | see who owns it and send me what you find | 01-13 20:00
Sunday nights, a preview of the week's films | Give me: a preview of the week's films | 01-17 21:00 / 01-24 21:00
on Sundays list closures for the coming week | list closures for the coming week | 01-17 09:00 / 01-24 09:00
on Sundays send me closures for the next week | send me closures for the next week | 01-17 09:00 / 01-24 09:00
check the dam daily at 9am and 9pm, tell me the level | check the dam, tell me the level | 01-13 21:00 / 01-14 09:00
daily at 2pm suggest a stretch, different each time | suggest a stretch, different each time | 01-13 14:00 / 01-14 14:00
Tuesdays at 6am check fares for early April | check fares for early April | 01-19 06:00 / 01-26 06:00
for the next 3 days at 7pm find me a film starting tomorrow | find me a film | 01-14 19:00 / 01-15 19:00
list the gigs this week, every Friday at noon | list the gigs this week | 01-15 12:00 / 01-22 12:00
list the gigs this weekend every Friday at noon | list the gigs this weekend | 01-15 12:00 / 01-22 12:00
from tomorrow on send me a poem each evening | send me a poem | 01-14 18:00 / 01-15 18:00
"""


@pytest.mark.parametrize(("sentence", "job", "first_times"), table(JOBS))
def test_the_job_and_its_times(sentence, job, first_times):
    assert reading(sentence) == (job, first_times)


def test_a_time_that_may_be_the_jobs_own_schedules_nothing():
    api = World("2027-01-13T10:00:00Z").api
    assert_refused(
        api,
        "Find me a plumber. Tuesday at 3pm works best",
        "Book a court. 7pm tomorrow would be great",
        "Draft a note asking Ana to meet. Friday at 2pm works for me",
        "write me a card saying back in 5 minutes",
        "write a note thanking Ana for the lift on Monday morning",
        "Every Friday at 2pm draft the rota, except January 22 when we are shut",
        "check the form every hour from 8am to 3pm on Friday",
        "search for seats to Oslo in April every 8 hours",
        "send me a news recap on weekdays at 9pm, so start next week maybe",
        "Bin day changed. Make that reminder Mondays from now on",
        "Fix the grammar of this sentence. Send me the figures every day at 8am",
        "Do ferns need misting every week?",
        "Make me a sign-in form, we fill it in at 8am every day",
        "write a label for one tablet every 8 hours",
        "draw up a rota through the Sundays in March",
        "The course opens on Feb 1. Send me a tip daily at 7am from then until Feb 28",
        "send me a tip every Monday at 9am, but take next week off",
        "send me a tip on weekdays at 9am, leaving out this Friday",
        "Ana sends the sales numbers every Monday and nobody reads them",
        "head office posts a report every Friday at 4pm",
        "Ana emails status updates every Friday",
        "prices go up every year",
        "sales numbers due every Monday at 9am",
        "timesheet review with Ana every Friday at 4pm",
        "send 50 dollars to Ana tonight",
        "check the traffic for 5pm",
        "summarise the tickets that were due by 5pm",
        "I need the van by 5pm",
        "pottery class every Tuesday at 6pm",
        "workout every day at 6am",
        "the news is depressing every morning",
        "I'm away from Monday, so send me a poem every day at 8am",
        "send me a word of the day at 8am",
        "on the last day of the month total my expenses",
    )
    assert api.items("tasks") == []


@pytest.mark.parametrize(
    ("clause", "notify"),
    [
        ("If there's nothing, no need to send anything", "output"),
        ("I only want to hear when there is one", "output"),
        ("Don't message if there aren't any", "output"),
        ("No news is good news", "output"),
        ("No message if there are none", "output"),
        ("Don't bother me unless one is serious", "output"),
        ("Only send them if there are any", "output"),
        ("Skip the message on days with none", "output"),
        ("Nothing wrong, no message", "output"),
        ("If there is one, tell me", "output"),
        ("Keep looking until there is one", "output"),
        ("Only holler if there is one", "output"),
        ("Unless there is one, I don't need to hear back", "output"),
        ("If there are none I would rather not be told", "output"),
        ("Keep it to yourself unless one is serious", "output"),
        ("Only include toys if they are for babies", None),
        ("Don't send links if they are paywalled", None),
        ("If there are none, say so", None),
    ],
)
def test_a_wish_for_silence_is_found_however_it_is_put(clause, notify):
    assert intent(f"Every day at 8am look for recalls. {clause}").options.get("notify") == notify


@pytest.mark.parametrize(
    ("sentence", "job"),
    [
        (
            'I\'m busy. Tomorrow at 8am write "Closed Monday. Back at 9am. Sorry"',
            'I\'m busy. Write "Closed Monday. Back at 9am. Sorry"',
        ),
        (
            "I moved on Sunday. I'm new here. Send me a local tip every day at 8am",
            "I moved on Sunday. I'm new here. Send me a local tip",
        ),
    ],
)
def test_the_full_stops_around_a_remark_are_kept_as_typed(sentence, job):
    assert intent(sentence).job == job
