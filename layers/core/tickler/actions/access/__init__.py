"""Keys and OAuth grants."""
