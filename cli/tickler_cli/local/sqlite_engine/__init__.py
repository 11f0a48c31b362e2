"""The engine of `tickler serve`: the table in SQLite, its wake index as the timer, and queues in memory."""
