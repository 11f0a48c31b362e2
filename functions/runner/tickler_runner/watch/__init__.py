"""A run's watch phase: it reads a source with no model, and lets the work go ahead only if that has changed."""
