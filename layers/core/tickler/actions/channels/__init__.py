"""Setting up channels and chat bots, and keeping track of their sends."""
