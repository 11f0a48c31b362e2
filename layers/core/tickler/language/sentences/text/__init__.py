"""A sentence's words, the patterns that match them, and the times among them."""
