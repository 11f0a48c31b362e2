"""The JSON of answers that more than one route gives."""
