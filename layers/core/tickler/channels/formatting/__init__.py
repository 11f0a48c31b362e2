"""Literal text and Markdown in a form that every channel can render, and in parts that fit. Pure."""
