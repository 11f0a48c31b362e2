"""The web console: its source files, and the two things that the server does for it."""
