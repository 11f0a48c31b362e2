"""Sentences that make a task. `new_tasks` is the way in."""
