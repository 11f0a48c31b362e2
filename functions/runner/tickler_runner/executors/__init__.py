"""The work phase of each executor. A module's `step` does the next piece of one run, and returns to be called again."""
