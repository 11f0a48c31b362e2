"""The use cases. Each loads records, decides with their pure rules, writes, and arms the next wake-up."""
