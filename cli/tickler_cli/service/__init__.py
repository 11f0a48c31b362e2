"""The local server as a service of the user's, under systemd or launchd."""
