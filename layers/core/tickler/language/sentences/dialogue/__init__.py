"""From an intent to what is done: finding the tasks that it names, asking back, and reading the answer."""
