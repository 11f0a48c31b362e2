"""Raising, repeating and answering signals."""
