"""Cutting and cleaning text. Pure."""
