"""Sentences about the tasks and signals that exist: changes, questions and short replies."""
