"""Creating, changing and finding tasks."""
