"""Starting and ending runs, and what they leave for their tasks' later runs."""
