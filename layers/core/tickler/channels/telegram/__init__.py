"""Telegram, through a bot."""

from tickler.channels.telegram.sending import Telegram

CHANNEL = Telegram()
