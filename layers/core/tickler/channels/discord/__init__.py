"""Discord, which Tickler only sends to."""

from tickler.channels.discord.sending import Discord

CHANNEL = Discord()
