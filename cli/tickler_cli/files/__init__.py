"""Tasks in files: YAML to apply, JSON exports, crontabs and nclaw's database."""
