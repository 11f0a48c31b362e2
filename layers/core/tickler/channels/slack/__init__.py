"""Slack, through an incoming webhook or an app."""

from tickler.channels.slack.sending import Slack

CHANNEL = Slack()
