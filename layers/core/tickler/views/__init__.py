"""Records as JSON for the outside, where more than one function shows them."""
