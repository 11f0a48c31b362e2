"""What people and assistants say, and what a session remembers of it."""
