"""What the bot says in its own voice."""

from tickler import limits

_EXAMPLES = """\
• remind me tomorrow at 5pm to call the bank
• every weekday at 8am summarize the news
• move the bank reminder to 6pm
• what do I have tomorrow
• cancel that"""

ASK_ZONE = "Which time zone are you in? Name a large city, like London, or a zone, like America/New_York."
INTERNAL_ERROR = "Something went wrong in Tickler, and that message may not have been carried out."
NOT_PAIRED = "This bot answers only people who have paired with it. `tickler connect` gives a code to send here."
NOT_TEXT = "Sorry, I can only read text. Please type what you would like."
OUT_OF_DATE = "This button is out of date."
TOO_LONG = f"That message is over the limit of {limits.MESSAGE_CHARACTERS:,} characters."
UNPAIRED = "This chat is no longer paired. The session and its tasks are unchanged."


def help_text(bot_type: str) -> str:
    prefix = "" if bot_type == "slack" else "/"  # Slack's apps keep a message that starts with a slash for themselves.
    return (
        f"Tell me what to do and when:\n{_EXAMPLES}\n\n"
        'Reply to a reminder with "done" or "snooze 20 min", or use its buttons.\n\n'
        f"{prefix}list shows your tasks, and {prefix}unpair disconnects this chat."
    )


def paired_text(session: str, bot_type: str) -> str:
    help = '"help"' if bot_type == "slack" else "/help"
    return (
        f"Paired with the session {session}. Its reminders and results will arrive here.\n"
        f'Try "remind me in 10 minutes to stretch", or {help}.'
    )
