"""Changing sessions, and the work that follows from it."""
