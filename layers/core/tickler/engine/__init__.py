"""The interfaces that actions use for storage, queues and time, with their errors."""
